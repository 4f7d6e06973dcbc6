# A paid study of stress in meetings. Subjects prove that they wore the sensor, and keep its readings.
name: Wristband
tick: 1m
maxEventsPerTick: 1
streamAttributes:
  - name: conductance
    description: The skin's conductance, in microsiemens
    type: decimal
    scale: 2
    min: 0
    max: 40
  - name: meeting
    description: Whether the wearer is talking to somebody
    type: boolean
functions:
  - name: stress
    description: The minutes in meetings, and the mean conductance during them
    reads: [conductance, meeting]
    source: |
      param on_skin: 1..4000  # the least conductance of a sensor that is worn
      param worn: 0..60       # the least minutes for which it must be

      check conductance.map(c -> c >= on_skin).count() >= worn
      output minutes = meeting.sum()
      output mean: 0..4000 = zip(conductance, meeting).map((c, m) -> c * m).sum() / max(minutes, 1)
    parameters:
      on_skin: 50
      worn: 45
streamPolicyOptions:
  - name: study
    option: proved
    function: stress
    window: [1h]
  - name: priv
    option: private
