# Two numbers for each hour in which the sensor was worn.
privacyPolicy:
  conductance: {option: study, window: 1h, function: 9fc60982fcfe80f8d4baecff22571734359276ed8c2b4712b74b187438b17602}
  meeting: {option: study, window: 1h, function: 9fc60982fcfe80f8d4baecff22571734359276ed8c2b4712b74b187438b17602}
