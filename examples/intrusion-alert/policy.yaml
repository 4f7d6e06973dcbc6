# One bit for each minute's trace.
privacyPolicy:
  trace: {option: alerts, window: 1m, function: 55dc15e5b7a1f76a6023ea1da660bf208329c594e1238b0b52ca800fac13f401}
