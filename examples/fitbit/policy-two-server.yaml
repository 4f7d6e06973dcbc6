# Hourly totals over 20 people or more, from devices that prove their reports and need no controller.
trustees: [consumer-council]
privacyPolicy:
  calories: {option: proved, clients: 20, window: 1h}
