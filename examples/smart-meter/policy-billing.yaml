# This home's own statistics, but only for whole days.
privacyPolicy:
  kwh: {option: billing, window: 1d}
