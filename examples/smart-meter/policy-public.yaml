# Anything, down to single readings.
privacyPolicy:
  kwh: {option: open}
