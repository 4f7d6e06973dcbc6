# How far a car has gone, from positions that the insurer never sees.
name: CarPosition
tick: 1m
maxEventsPerTick: 1
streamAttributes:
  - name: east
    description: Metres east on the national grid
    type: integer
    min: 0
    max: 700000
  - name: north
    description: Metres north on the national grid
    type: integer
    min: 0
    max: 1300000
functions:
  - name: distance
    description: The metres from each position to the next, added up
    reads: [east, north]
    source: |
      let legs = zip(east, north).pairs().map(((x0, y0), (x1, y1)) ->
        let (dx, dy) = (x1 - x0, y1 - y0) in sqrt(dx * dx + dy * dy))
      output metres: 0..300_000 = legs.sum()
streamPolicyOptions:
  - name: insured
    option: proved
    function: distance
    window: [1h]
  - name: priv
    option: private
