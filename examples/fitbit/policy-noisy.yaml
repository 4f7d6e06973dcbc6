# Only differentially private totals, within the option's daily budget.
privacyPolicy:
  calories: {option: noisy, clients: 20, window: 1h}
