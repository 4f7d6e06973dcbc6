# A car's sensors, as in section 6.4 of the Zeph paper: 23 attributes in 172 values.
name: Car
tick: 10s
maxEventsPerTick: 20
streamAttributes:
  - {name: vibration, type: integer, min: 0, max: 100, aggregations: [hist], buckets: {width: 4}}
  - {name: coolantTemperature, type: integer, min: 0, max: 150, aggregations: [hist], buckets: {width: 5}}
  - {name: oilPressure, type: integer, min: 0, max: 700, aggregations: [hist], buckets: {width: 25}}
  - {name: brakeTemperature, type: integer, min: 0, max: 600, aggregations: [hist], buckets: {width: 25}}
  - {name: speed, type: integer, min: 0, max: 260, aggregations: [var]}
  - {name: engineSpeed, type: integer, min: 0, max: 8000, aggregations: [var]}
  - {name: engineLoad, type: integer, min: 0, max: 100, aggregations: [var]}
  - {name: throttle, type: integer, min: 0, max: 100, aggregations: [var]}
  - {name: fuelRate, type: integer, min: 0, max: 600, aggregations: [var]}
  - {name: fuelPressure, type: integer, min: 0, max: 800, aggregations: [var]}
  - {name: airFlow, type: integer, min: 0, max: 650, aggregations: [var]}
  - {name: intakeTemperature, type: integer, min: -40, max: 120, aggregations: [var]}
  - {name: oilTemperature, type: integer, min: -40, max: 170, aggregations: [var]}
  - {name: exhaustTemperature, type: integer, min: 0, max: 1000, aggregations: [var]}
  - {name: gearboxTemperature, type: integer, min: -40, max: 160, aggregations: [var]}
  - {name: batteryMillivolts, type: integer, min: 9000, max: 16000, aggregations: [var]}
  - {name: alternatorAmps, type: integer, min: 0, max: 200, aggregations: [var]}
  - {name: tyreFrontLeft, type: integer, min: 0, max: 400, aggregations: [var]}
  - {name: tyreFrontRight, type: integer, min: 0, max: 400, aggregations: [var]}
  - {name: tyreRearLeft, type: integer, min: 0, max: 400, aggregations: [var]}
  - {name: tyreRearRight, type: integer, min: 0, max: 400, aggregations: [var]}
  - {name: misfires, type: integer, min: 0, max: 50, aggregations: [var]}
  - {name: outsideTemperature, type: integer, min: -40, max: 55, aggregations: [var]}
streamPolicyOptions:
  - name: fleet
    option: aggregate
    clients: [medium, large]
    window: [10s, 1m]
    collusion: 0.5
  - name: garage
    option: stream-aggregate
    window: [10s, 1m]
  - name: priv
    option: private
