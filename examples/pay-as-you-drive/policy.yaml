# The distance in each hour, and no position.
privacyPolicy:
  east: {option: insured, window: 1h, function: 8479400806d1db3db87737617b32769860e3592b15dae8d193d4f24a1be5a6cf}
  north: {option: insured, window: 1h, function: 8479400806d1db3db87737617b32769860e3592b15dae8d193d4f24a1be5a6cf}
