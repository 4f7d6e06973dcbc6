# Every statistic over ten people or more, joint ones included.
privacyPolicy:
  heartrate: {option: aggr, clients: small}
  hrv: {option: aggr, clients: small}
  altitude: {option: aggr, clients: small}
  activity: {option: aggr, clients: small}
