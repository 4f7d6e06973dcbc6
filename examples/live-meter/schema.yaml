# A home's power draw, with ticks short enough to watch a deployment work.
name: LiveMeter
tick: 10s
idle: absent # A meter reads on a schedule, so a gap shows only that it was down.
streamAttributes:
  - name: watts
    type: integer
    min: 0
    max: 50000
streamPolicyOptions:
  - name: aggr
    option: aggregate
    clients: [3, 20]
    window: [10s, 1m]
    collusion: 0.1
  - name: held
    option: aggregate
    clients: [3, 20]
    window: [10s, 1m]
    collusion: 0.1
    protocol: trustees
  - name: proved
    option: aggregate
    clients: [3, 20]
    window: [10s, 1m]
    collusion: 0.1
    protocol: two-server
  - name: priv
    option: private
