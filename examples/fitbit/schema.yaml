# Calories burned in an hour, as a fitness tracker reports them.
name: Fitbit
tick: 1h
maxEventsPerTick: 1
streamAttributes:
  - name: calories
    type: integer
    min: 0
    max: 1000
    aggregations: [var, hist]
    buckets: {width: 25}
streamPolicyOptions:
  - name: aggr
    option: aggregate
    clients: [small, 20]
    window: [1h, 1d]
  - name: noisy
    option: dp-aggregate
    clients: [20]
    window: [1h, 1d]
    budget: {epsilon: 1, per: 1d}
  - name: proved
    option: aggregate
    clients: [20]
    window: [1h, 1d]
    protocol: two-server
  - name: priv
    option: private
