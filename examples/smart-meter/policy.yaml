# Exact totals, but only over 20 homes or more.
privacyPolicy:
  kwh: {option: aggr, clients: 20, window: 30m}
