# Heart rate and altitude, over 100 people or more and 10 seconds or longer. All else is private.
privacyPolicy:
  heartRate: {option: aggr, clients: medium, window: 10s}
  altitude: {option: aggr, clients: medium, window: 10s}
