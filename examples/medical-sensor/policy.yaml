# Hourly statistics over ten people or more. Attributes that are not listed stay private.
privacyPolicy:
  heartrate: {option: aggr, clients: small, window: 1hr}
  hrv: {option: priv}
