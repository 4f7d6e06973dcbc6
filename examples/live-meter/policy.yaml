# Exact totals over three homes or more, which is enough for a trial only.
privacyPolicy:
  watts: {option: aggr, clients: 3, window: 10s}
