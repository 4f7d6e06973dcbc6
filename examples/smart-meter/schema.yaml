# Half-hourly electricity use of a home.
name: SmartMeter
tick: 30m
maxEventsPerTick: 1
idle: absent                    # a meter reads on a schedule, so a gap shows only that it was down
metadataAttributes:
  - name: tariff
    type: [enum, optional]
    symbols: [Std, ToU]
  - name: acorn                 # the demographic group
    type: [string, optional]
streamAttributes:
  - name: kwh
    description: Energy used in the half hour, in kWh
    type: decimal
    scale: 3
    min: 0
    max: 20
    optional: true
    aggregations: [var, hist]
    buckets: {width: 0.25}
streamPolicyOptions:
  - name: aggr
    option: aggregate
    clients: [10, 20, medium]
    window: [30m, 1h, 1d]
    collusion: 0.1
  - name: noisy
    option: dp-aggregate
    clients: [20, medium]
    window: [30m, 1h, 1d]
    collusion: 0.1
    budget: {epsilon: 1, per: 1d}   # docs/threat-model.md shows what a larger one gives away
  - name: held
    option: aggregate
    clients: [10, 20, medium]
    window: [30m, 1h, 1d]
    collusion: 0.1
    protocol: trustees
  - name: billing
    option: stream-aggregate
    window: [1h, 1d, 1mo]
  - name: open
    option: public
  - name: priv
    option: private
