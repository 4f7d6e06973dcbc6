# This stream's hourly sum, moved by a secret constant.
privacyPolicy:
  heartrate: {option: shifted}
