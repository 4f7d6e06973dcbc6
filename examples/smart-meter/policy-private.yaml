# Nothing is released.
privacyPolicy:
  kwh: {option: priv}
