package io.zeph.tests.compatibility;

import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.InternalChannel;
import io.zeph.server.internal.message.Period;
import io.zeph.tests.world.World;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/**
 * What happened in the frozen deployment. In each minute, stream {@code sI} reads the level 2^I and
 * I + 1 steps, and s0 to s2 read a pulse of 60 + I, which a trustee releases to a recipient. They
 * also prove a tilt of 2^I under two-server, and a sway of I, with a budget for one minute and too
 * little noise to show. Only s3 is a whole producer, and it has been offline since the first
 * minute's end.
 */
final class Story {
  static final String SCHEMA =
      """
      name: Sensor
      tick: 30s
      maxEventsPerTick: 4
      streamAttributes:
        - {name: level, type: integer, min: 0, max: 1000, optional: true}
        - {name: steps, type: integer, min: 0, max: 10, optional: true}
        - {name: door, type: integer, min: 0, max: 1000, optional: true}
        - {name: pulse, type: integer, min: 0, max: 1000, optional: true}
        - {name: tilt, type: integer, min: 0, max: 8, optional: true}
        - {name: sway, type: integer, min: 0, max: 2, optional: true}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [3], window: [1m], collusion: 0.1}
        - {name: held, option: aggregate, clients: [3], window: [1m], collusion: 0.1, protocol: trustees}
        - {name: proved, option: aggregate, clients: [3], window: [1m], collusion: 0.1, protocol: two-server}
        - {name: noisy, option: dp-aggregate, clients: [3], window: [1m], collusion: 0.1, protocol: two-server, budget: {epsilon: 1000}}
        - {name: open, option: public}
      """;
  static final String MINUTES =
      " FROM Sensor WINDOW TUMBLING (SIZE 1 MINUTE, GRACE PERIOD 5 SECONDS)";
  static final String FIRST_TWO =
      " WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:02')";

  static final String NOISY =
      "SUM(sway) AS total" + MINUTES + FIRST_TWO.replace(")", ", EPSILON = 1000)");

  private Story() {}

  static long minute(int index) {
    return Instant.parse("2025-03-01T12:00:00Z").toEpochMilli() + index * 60_000L;
  }

  /** Sends a launch, and lets nobody see it yet. */
  static void requestLaunch(World world, String name, String select) {
    BoundQuery query = world.bind("CREATE STREAM " + name + " AS SELECT " + select);
    QuerySource source = new QuerySource(query.sql(), SCHEMA);
    Command launch =
        new Command.Launch("launch-" + name, name, source, Period.of(query, world.now()));
    world
        .logs()
        .append(world.topics().commands(), "", new InternalChannel(world.service()).seal(launch));
  }

  /** A query's totals in window order, or why they were withheld. */
  static List<String> totals(World world, String query) {
    return world.rows(query).stream()
        .sorted(Comparator.comparing(row -> row.get("window_start").asText()))
        .map(row -> row.path("total").asText(row.path("reason").asText()))
        .toList();
  }
}
