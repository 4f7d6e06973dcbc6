# Organisations share alerts about short traces, and can neither invent nor hide one.
name: NetworkTap
tick: 1s
maxEventsPerTick: 1
streamAttributes:
  - name: trace
    description: One byte of the trace that the tap has sampled
    type: integer
    min: 0
    max: 255
functions:
  - name: alert
    description: Whether the trace holds the four bytes of a known attack
    reads: [trace]
    source: |
      param signature: list[4] of 1..255

      let wanted = signature.fold(0, (word, byte) -> 256 * word + byte)
      let (_, _, _, hits) = trace.fold((0, 0, 0, 0), ((a, b, c, hits), d) ->
        let word = 256 * (256 * (256 * a + b) + c) + d in
        (b, c, d, if word == wanted then hits + 1 else hits))
      output found = hits > 0
    parameters:
      signature: [47, 101, 116, 99]   # "/etc"
streamPolicyOptions:
  - name: alerts
    option: proved
    function: alert
    window: [1m]
  - name: priv
    option: private
