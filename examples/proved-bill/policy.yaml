# This home's bill for each day, and nothing else. `zeph function explain` shows the function and its hash.
privacyPolicy:
  kwh:
    option: billing
    window: 1d
    function: 62a6f7f3299c80ae1eda3f1fb123132be71ce9722a343143318c6bb08d16b735
