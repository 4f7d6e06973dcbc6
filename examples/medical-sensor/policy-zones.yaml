# This stream's readings counted in four heart-rate zones, and no sums.
privacyPolicy:
  heartrate: {option: zones, window: 1hr}
