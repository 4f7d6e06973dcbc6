package io.zeph.cli.internal.demo;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;

/** The schema, policies and queries of {@link Demo}. */
final class DemoScript {
  static final List<BigDecimal> EDGES =
      Stream.of("0", "0.25", "0.5", "20").map(BigDecimal::new).toList();

  static final String SCHEMA =
      """
      name: SmartMeter
      tick: 30m
      maxEventsPerTick: 1
      idle: absent
      metadataAttributes:
        - {name: area, type: enum, symbols: [North, South]}
      streamAttributes:
        - {name: kwh, type: decimal, scale: 3, min: 0, max: 20, aggregations: [var, hist],
           buckets: {edges: %s}}
      streamPolicyOptions:
        - {name: noisy, option: dp-aggregate, clients: [20], window: [1h], collusion: 0.1,
           budget: {epsilon: 1, per: 1d}}
        - {name: aggr, option: aggregate, clients: [20], window: [1h], collusion: 0.1}
      """
          .formatted(EDGES);

  static final String NOISY_POLICY =
      "privacyPolicy: {kwh: {option: noisy, clients: 20, window: 1h}}";
  static final String EXACT_POLICY =
      "privacyPolicy: {kwh: {option: aggr, clients: 20, window: 1h}}";

  static final String NOISY =
      """
      SELECT HISTOGRAM(kwh) AS half_hours FROM SmartMeter WHERE area = 'North'
      WINDOW TUMBLING (SIZE 8 HOURS) WITH (EPSILON = 1);\
      """;
  static final String EXACT =
      """
      SELECT SUM(kwh) AS total, AVG(kwh) AS mean, VAR_POP(kwh) AS spread
      FROM SmartMeter WHERE area = 'South' WINDOW TUMBLING (SIZE 1 HOUR);\
      """;
  static final String FORBIDDEN =
      """
      SELECT STREAM_ID, SUM(kwh) AS total
      FROM SmartMeter WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY STREAM_ID;\
      """;

  private DemoScript() {}
}
