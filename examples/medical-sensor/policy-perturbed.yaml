# This stream's hourly sum, with fresh noise in each window.
privacyPolicy:
  heartrate: {option: perturbed}
