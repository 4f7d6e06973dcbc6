# A visitor's page views, as in section 6.4 of the Zeph paper: 24 attributes in 962 values.
# Pages, cells of the click map, countries and topics are numbers from the site's own lists.
name: WebVisit
tick: 10s
maxEventsPerTick: 20
bucketPerValue: false  # max is the number of values here, as in hours 0 to 23
streamAttributes:
  - {name: page, type: integer, min: 0, max: 300, aggregations: [hist], buckets: {width: 1}}
  - {name: previousPage, type: integer, min: 0, max: 300, aggregations: [hist], buckets: {width: 1}}
  - {name: clickCell, type: integer, min: 0, max: 200, aggregations: [hist], buckets: {width: 1}}
  - {name: country, type: integer, min: 0, max: 60, aggregations: [hist], buckets: {width: 1}}
  - {name: hourOfDay, type: integer, min: 0, max: 24, aggregations: [hist], buckets: {width: 1}}
  - {name: searchTopic, type: integer, min: 0, max: 30, aggregations: [hist], buckets: {width: 1}}
  - {name: timeOnPage, type: integer, min: 0, max: 600, outOfRange: clamp}
  - {name: scrollDepth, type: integer, min: 0, max: 100, outOfRange: clamp}
  - {name: clicks, type: integer, min: 0, max: 50, outOfRange: clamp}
  - {name: loadMillis, type: integer, min: 0, max: 10000, outOfRange: clamp}
  - {name: serverMillis, type: integer, min: 0, max: 5000, outOfRange: clamp}
  - {name: renderMillis, type: integer, min: 0, max: 5000, outOfRange: clamp}
  - {name: downloads, type: integer, min: 0, max: 5, outOfRange: clamp}
  - {name: outlinks, type: integer, min: 0, max: 10, outOfRange: clamp}
  - {name: searches, type: integer, min: 0, max: 10, outOfRange: clamp}
  - {name: videoSeconds, type: integer, min: 0, max: 600, outOfRange: clamp}
  - {name: formFields, type: integer, min: 0, max: 40, outOfRange: clamp}
  - {name: cartItems, type: integer, min: 0, max: 50, outOfRange: clamp}
  - {name: orderValue, type: integer, min: 0, max: 2000, outOfRange: clamp}
  - {name: screenWidth, type: integer, min: 0, max: 4000, outOfRange: clamp}
  - {name: errors, type: integer, min: 0, max: 10, outOfRange: clamp}
  - {name: visitNumber, type: integer, min: 0, max: 500, outOfRange: clamp}
  - {name: bounced, type: boolean}
  - {name: returning, type: boolean}
streamPolicyOptions:
  - name: noisy
    option: dp-aggregate
    clients: [medium, large]
    window: [10s, 1m]
    collusion: 0.5
    budget: {epsilon: 360, per: 1h}
  - name: priv
    option: private
