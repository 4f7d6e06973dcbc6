# The same totals, without waiting for other homes' controllers, as long as the notary is honest.
trustees: [notary]
privacyPolicy:
  watts: {option: held, clients: 3, window: 10s}
