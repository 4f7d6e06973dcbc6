# A monthly bill whose price rises with the month's total.
name: TieredMeter
tick: 30m
maxEventsPerTick: 1
streamAttributes:
  - name: kwh
    description: Energy used in the half hour, in kWh
    type: decimal
    scale: 3                      # so a function counts in watt-hours
    min: 0
    max: 20
functions:
  - name: bill
    description: What the month's electricity costs, in three tiers
    reads: [kwh]
    source: |
      param tiers: list[3] of (0..10_000_000, 0..100)  # above this total, a watt-hour costs this much more
      param estimate: 0..20_000                        # watt-hours for each missing reading

      let total = kwh.or_else(estimate).sum()
      output bill = tiers.map((from, more) -> max(total - from, 0) * more).sum()
    parameters:
      tiers: [[0, 20], [200000, 10], [500000, 15]]
      estimate: 1000
streamPolicyOptions:
  - name: billing
    option: proved
    function: bill
    window: [1mo]
  - name: priv
    option: private
