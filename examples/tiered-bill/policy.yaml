# This home's bill for each month, and nothing else.
privacyPolicy:
  kwh:
    option: billing
    window: 1mo
    function: 85dd4c7461af70e436798631b5c52a92d835ee70d777403a0e2c5310e6be49ed
