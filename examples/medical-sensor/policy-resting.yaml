# Resting readings only. The predicate tests activity, so that needs a choice too.
privacyPolicy:
  heartrate: {option: atRest, clients: small}
  activity: {option: atRest, clients: small}
