# Noisy totals over 20 homes or more, and this home's own statistics for whole months.
privacyPolicy:
  kwh: [{option: noisy, clients: 20, window: 30m}, {option: billing, window: 1mo}]
