# The distance in each hour, and no position.
privacyPolicy:
  east: {option: insured, window: 1h, function: 24cce77e51afebb686921c1ad4e53fd0d8ba5a5c67dc43e7669764b964f12797}
  north: {option: insured, window: 1h, function: 24cce77e51afebb686921c1ad4e53fd0d8ba5a5c67dc43e7669764b964f12797}
