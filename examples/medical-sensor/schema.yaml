# Figure 3 of the Zeph paper. It gains a tick and bounds, and the `heartrate` and `age` that
# Figure 4's query reads. Altitude, activity and the options after `priv` show the other features.
name: MedicalSensor
tick: 1m
maxEventsPerTick: 60
metadataAttributes:
  - name: ageGroup
    type: [enum, optional]
    symbols: [young, middle-aged, senior]
  - name: age
    type: [integer, optional]
  - name: region
    type: string
streamAttributes:
  - name: heartrate
    type: integer
    min: 30
    max: 230
    aggregations: [var, hist]
    buckets: {width: 10}
    by: [altitude]              # heart rate for each bucket of altitude
    where: [resting]            # the same statistics over resting readings alone
    pairedWith: [hrv]           # regression and correlation
  - name: hrv
    type: integer
    min: 0
    max: 300
    optional: true
  - name: altitude
    type: integer
    min: -500
    max: 9000
    outOfRange: clamp
    optional: true
    aggregations: [hist]
    buckets: {edges: [-500, 500, 1500, 2500, 9000]}
  - name: activity
    type: enum
    symbols: [sleep, rest, walk, run]
    optional: true
    aggregations: [hist]
predicates:
  - name: resting
    attribute: activity
    in: [sleep, rest]
streamPolicyOptions:
  - name: aggr
    option: aggregate
    clients: [small, medium, large]
    window: [1hr]
  - name: priv
    option: private
  - name: atRest                # predicate redaction
    option: aggregate
    clients: [small, medium]
    window: [1hr]
    limits:
      heartrate: {onlyWhere: resting}
      activity: {onlyWhere: resting}
  - name: zones                 # merged buckets
    option: stream-aggregate
    window: [1hr, 1d]
    limits:
      heartrate:
        buckets: {edges: [30, 60, 100, 140, 230]}
  - name: shifted
    option: stream-aggregate
    window: [1hr]
    limits:
      heartrate: {shift: 20}
  - name: perturbed
    option: stream-aggregate
    window: [1hr]
    limits:
      heartrate: {perturb: 200}
  - name: open
    option: public
