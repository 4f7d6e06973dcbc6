# One bit for each minute's trace.
privacyPolicy:
  trace: {option: alerts, window: 1m, function: ed3475c2fae87cd3ef6dd20d5e21240a759981a81cc3098ef464a060c4dee519}
