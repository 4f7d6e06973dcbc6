# Only differentially private totals, within the option's daily budget.
privacyPolicy:
  kwh: {option: noisy, clients: 20, window: 30m}
