# This home's bill for each day, and nothing else. `zeph function explain` shows the function and its hash.
privacyPolicy:
  kwh:
    option: billing
    window: 1d
    function: 2f327f9490db2c82b20423fae3c68c8b9309c665cfb9bc3293be230e0248c344
