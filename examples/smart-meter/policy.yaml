# Exact totals over 20 homes or more. This trusts the server not to regroup the homes from window
# to window, which would give it each one's average. policy-noisy.yaml does not.
privacyPolicy:
  kwh: {option: aggr, clients: 20, window: 30m}
