# A time-of-use bill with a surcharge, from half-hourly readings that the utility never sees.
name: SealedMeter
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
    description: What the electricity costs, by time of day and with a surcharge on peaks
    reads: [kwh]
    source: |
      param prices: list[48] of 0..100  # for a watt-hour, in each half hour of the day
      param threshold: 0..20_000        # watt-hours in one reading
      param surcharge: 0..100           # for each watt-hour above the threshold

      let rates = time_of_day.map(t -> prices[t / 00:30])
      let costs = zip(kwh, rates).map((wh, rate) ->
        wh * rate + max(wh - threshold, 0) * surcharge)
      output bill = costs.sum()
    parameters:
      prices: [10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 20, 20,
               20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20,
               30, 30, 30, 30, 30, 30, 30, 30, 20, 20, 20, 20, 20, 20, 20, 20]
      threshold: 600
      surcharge: 15
streamPolicyOptions:
  - name: billing                 # with exactly these parameters
    option: proved
    function: bill
    window: [1d, 1mo]
  - name: flexible                # with any tariff in which each price holds for 8 readings or more
    option: proved
    function: bill
    window: [1d, 1mo]
    leastTicks: 8
  - name: priv
    option: private
