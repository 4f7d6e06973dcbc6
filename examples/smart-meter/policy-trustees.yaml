# Exact totals over 20 homes or more, as long as one of these three is honest.
trustees: [consumer-council, regulator, university]
privacyPolicy:
  kwh: {option: held, clients: 20, window: 30m}
