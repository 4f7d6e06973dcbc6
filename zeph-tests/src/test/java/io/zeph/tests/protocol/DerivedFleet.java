package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Command;
import io.zeph.tests.world.Device;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The base of tests of derived queries, with the readings in plain to check rows against. */
abstract class DerivedFleet extends LateFleet {
  static final String SOURCE =
      "CREATE STREAM q WITH (LATE_PERIOD = '1h') AS SELECT region, SUM(level) AS total,"
          + " COUNT(level) AS n"
          + MINUTES
          + " GROUP BY region";

  record Reading(String stream, String region, int minute, long level) {}

  final List<Reading> readings = new ArrayList<>();
  private final Map<String, String> regions = new HashMap<>();

  static String query(String name, String select, int minutes) {
    return "CREATE STREAM %s AS SELECT %s FROM Sensor WINDOW TUMBLING (SIZE %d MINUTES)"
        .formatted(name, select, minutes);
  }

  static String between(int from, int until) {
    return " WITH (START_TIME = '%s', END_TIME = '%s')".formatted(time(from), time(until));
  }

  List<Device> enrolIn(String region, int count, String policy) {
    List<Device> added = enrol(host, count, policy, Map.of("region", region));
    added.forEach(device -> regions.put(device.id(), region));
    return added;
  }

  /** The devices upload a random reading of a minute. */
  void read(int minute, List<Device> devices) {
    for (Device device : devices) {
      Reading reading =
          new Reading(device.id(), regions.get(device.id()), minute, world.random().nextInt(1000));
      readings.add(reading);
      device.read(minute(minute) + 25_000, Map.of("level", reading.level(), "steps", 1));
      device.advance(minute(minute + 1)).upload();
    }
    world.settle();
  }

  /** Plays some minutes, to the rows of the last. */
  void play(int from, int until, List<Device> devices) {
    for (int minute = from; minute < until; minute++) {
      world.runUntil(minute(minute + 1));
      read(minute, devices);
      settle(minute);
    }
  }

  LongSummaryStatistics plain(int from, int until, Predicate<Reading> test) {
    return readings.stream()
        .filter(each -> each.minute() >= from && each.minute() < until)
        .filter(test)
        .mapToLong(Reading::level)
        .summaryStatistics();
  }

  long sum(int from, int until) {
    return plain(from, until, each -> true).getSum();
  }

  long sum(int from, int until, String region) {
    return plain(from, until, each -> each.region().equals(region)).getSum();
  }

  /** For each row in the order of writing: its first minute, its status, and some fields. */
  List<String> rows(String query, String... fields) {
    return world.rows(query).stream()
        .map(
            row ->
                Stream.concat(
                        Stream.of(
                            Long.toString(
                                (Instant.parse(row.get("window_start").asText()).toEpochMilli()
                                        - minute(0))
                                    / MINUTE),
                            row.get("status").asText()),
                        Stream.of(fields).filter(row::has).map(field -> row.get(field).asText()))
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  CatalogEntry.State stateOf(String query) {
    return world.catalog().query(query).orElseThrow().state();
  }

  void terminate(String query) {
    assertThat(world.submit(id -> new Command.Terminate(id, query)).verdict())
        .isEqualTo(CatalogEntry.Verdict.DONE);
  }

  static List<Device> all(List<Device> some, List<Device> others) {
    return Stream.concat(some.stream(), others.stream()).toList();
  }
}
