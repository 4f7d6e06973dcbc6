# A sports watch during exercise, as in section 6.4 of the Zeph paper: 683 values in 18 columns.
# Heart rate by altitude takes 650 of them: a count and a sum for each of 325 steps of 5 m.
name: Fitness
tick: 1s
metadataAttributes:
  - name: ageGroup
    type: enum
    symbols: [young, middle, senior]
streamAttributes:
  - {name: heartRate, type: integer, min: 25, max: 240, by: [altitude]}
  - {name: altitude, type: decimal, scale: 1, min: 0, max: 1625, outOfRange: clamp, buckets: {width: 5}}
  - {name: sport, type: enum, symbols: [running, cycling, hiking, skiing]}
  - {name: beatInterval, type: integer, min: 250, max: 2400}
  - {name: speed, type: decimal, scale: 2, min: 0, max: 120}
  - {name: distance, type: decimal, scale: 1, min: 0, max: 50}
  - {name: ascent, type: decimal, scale: 1, min: 0, max: 10}
  - {name: descent, type: decimal, scale: 1, min: 0, max: 30}
  - {name: cadence, type: integer, min: 0, max: 250}
  - {name: strideLength, type: integer, min: 0, max: 300, optional: true}
  - {name: power, type: integer, min: 0, max: 2500, optional: true}
  - {name: calories, type: decimal, scale: 3, min: 0, max: 2}
  - {name: temperature, type: decimal, scale: 1, min: -40, max: 55}
  - {name: humidity, type: integer, min: 0, max: 100}
  - {name: airPressure, type: decimal, scale: 1, min: 750, max: 1100}
  - {name: windSpeed, type: decimal, scale: 1, min: 0, max: 60}
  - {name: cloudCover, type: integer, min: 0, max: 100}
streamPolicyOptions:
  - name: aggr
    option: aggregate
    clients: [medium, large]
    window: [1s, 10s, 1m]
    collusion: 0.5
  - name: priv
    option: private
