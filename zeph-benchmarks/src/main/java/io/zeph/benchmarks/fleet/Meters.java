package io.zeph.benchmarks.fleet;

import io.zeph.benchmarks.trustees.Homes;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.internal.schema.SchemaParser;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Generated homes with a meter each, their readings, and the query over them. */
final class Meters {
  static final long WINDOW_MILLIS = Duration.ofMinutes(30).toMillis();
  static final long GRACE_MILLIS = Duration.ofMinutes(10).toMillis();

  static final String SCHEMA_YAML =
      """
      name: Home
      tick: 30m
      maxEventsPerTick: 1
      streamAttributes: [{name: watts, type: integer, min: 0, max: 50000, aggregations: [var]}]
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [10], window: [30m], collusion: 0.1}
      """;

  /** It opens three values: count, sum and sum of squares. */
  static final String SQL =
      """
      SELECT COUNT(watts) AS n, SUM(watts) AS total, VAR_POP(watts) AS spread FROM Home
      WINDOW TUMBLING (SIZE 30 MINUTES, GRACE PERIOD 10 MINUTES)
      """;

  private static final String PREFIX = "home-";
  private static final PolicyText POLICY =
      PolicyText.of("policy", "privacyPolicy: {watts: {option: aggr, clients: 10, window: 30m}}");

  private Meters() {}

  /** Of the owner and of the stream. */
  static String nameOf(long home) {
    return PREFIX + home;
  }

  static int numberOf(String name) {
    return Integer.parseInt(name.substring(PREFIX.length()));
  }

  static Enrolment enrolment(String home) {
    return Enrolment.of(home, home, "Home").withPolicy(POLICY);
  }

  static String queryName(long owners) {
    return "Homes" + owners;
  }

  static BoundQuery query(String name) {
    return Binder.bind(
        Sql.parseQuery("query", "CREATE STREAM %s AS %s;".formatted(name, SQL)),
        List.of(SchemaParser.parse("schema", SCHEMA_YAML)));
  }

  /**
   * Waits for a query's next row, which must hold the readings of the homes {@code [first, end)}.
   */
  static void checkRow(TopicReader results, String query, long start, int first, int end)
      throws IOException, InterruptedException {
    List<byte[]> rows = new ArrayList<>();
    Patience.await("a row of " + query, 1, () -> rows.addAll(results.poll(query)) ? 1 : 0);
    if (rows.size() > 1) {
      throw new IllegalStateException(query + " has too many rows");
    }
    Homes.check(rows.get(0), start, IntStream.range(first, end).toArray());
  }
}
