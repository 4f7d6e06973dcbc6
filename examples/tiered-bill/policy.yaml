# This home's bill for each month, and nothing else.
privacyPolicy:
  kwh:
    option: billing
    window: 1mo
    function: 451e6c078407d507841ae46c913acbd123e8aa49cc7f6caf8b1dea5ab78bc139
