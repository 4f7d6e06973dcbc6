# Exact hourly totals, but only over 20 people or more.
privacyPolicy:
  calories: {option: aggr, clients: 20, window: 1h}
