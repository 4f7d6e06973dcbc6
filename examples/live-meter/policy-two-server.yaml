# The same totals with no controller online, as long as the notary and the service stay apart.
trustees: [notary]
privacyPolicy:
  watts: {option: proved, clients: 3, window: 10s}
