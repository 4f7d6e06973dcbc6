package io.zeph.tests.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.World;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs one query through the protocol, with lost, late and sparse readings, and compares random
 * queries that are derived from it with SQLite. {@code -Dzeph.derivedSeeds=1..100} chooses seeds.
 */
class DerivedOracleTest {
  /** Only readings that must stay hidden are as large, and no sum of the others is. */
  private static final int SECRET = 1_000_000;

  private static final int QUERIES = 30;
  private static final String SCHEMA =
      """
      name: Meter
      tick: 1h
      idle: absent
      maxEventsPerTick: 2
      metadataAttributes:
        - {name: region, type: string}
        - {name: tariff, type: string}
      streamAttributes:
        - name: wh
          type: integer
          min: 0
          max: 1000099
          optional: true
          aggregations: [var, hist]
          buckets: {edges: [0, 25, 50, 75, 100, 1000100]}
        - {name: volts, type: integer, min: 0, max: 255, optional: true}
      streamPolicyOptions:
        - {name: exact, option: aggregate, clients: [3], window: [1h], collusion: 0.1}
      """;
  private static final String POLICY = "privacyPolicy: {wh: {option: exact}}";

  private record Group(String region, String tariff, List<Device> homes) {}

  private enum Mishap {
    NONE,
    /** Some homes' records never arrive, and perhaps too few are left. */
    LOST,
    /** The whole group uploads a window later. */
    LATE,
    /** Fewer homes than the floor have a value, or none has. */
    SPARSE
  }

  static LongStream seeds() {
    String[] range = System.getProperty("zeph.derivedSeeds", "1..3").split("\\.\\.", -1);
    return LongStream.rangeClosed(
        Long.parseLong(range[0]), Long.parseLong(range[range.length - 1]));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void derivedRows_agreeWithSqlite(long seed) throws SQLException {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    String zone = RandomQuery.pick(random, Step.ZONES);
    int hours =
        List.of(24, 1, RandomQuery.pick(random, List.of(2, 3, 6, 12))).get((int) (seed % 3));
    Step step =
        new Step(Step.Unit.HOURS, hours, random.nextBoolean() ? 0 : random.nextInt(hours), zone);
    // Days span a leap day and a change of the clocks, and shorter windows either change of a year.
    Duration length = Duration.ofHours((hours == 24 ? 72L : 36L) * hours);
    Instant from = Instant.parse("2024-01-29T00:00:00Z");
    if (hours < 24) {
      Instant before = from.plus(Duration.ofDays(random.nextBoolean() ? 0 : 180));
      from =
          ZoneId.of(zone).getRules().nextTransition(before).getInstant().minus(length.dividedBy(2));
    }
    List<RandomQuery> queries = new ArrayList<>(List.of(RandomQuery.first(step)));
    while (queries.size() <= QUERIES) {
      queries.add(RandomQuery.next(random, queries, length.toHours()));
    }

    try (SqliteRows sqlite = new SqliteRows(from, from.plus(length))) {
      List<Instant> borders = sqlite.borders(step);
      Instant start = borders.get(0);
      try (World world = new World(seed, SCHEMA, start)) {
        new Run(world, sqlite, random).play(queries, borders);
        sqlite.publish(step, start, borders.get(borders.size() - 1));
        Set<String> statuses = new HashSet<>();
        for (RandomQuery query : queries) {
          Map<String, SqliteRows.Expected> expected =
              sqlite.of(query, !query.equals(queries.get(0)));
          compare(
              query, "seed " + seed + ": " + query.sql(start), world.rows(query.name()), expected);
          expected.values().forEach(row -> statuses.add(row.status()));
        }
        assertThat(statuses).contains("released", "partial", "withheld");
      }
    }
  }

  private static void compare(
      RandomQuery query,
      String what,
      List<JsonNode> rows,
      Map<String, SqliteRows.Expected> expected) {
    Map<String, JsonNode> last = new TreeMap<>();
    for (JsonNode row : rows) {
      String key =
          row.get("window_start").asText()
              + " "
              + query.groups().stream()
                  .map(name -> row.get(name).asText())
                  .collect(Collectors.joining(" "));
      JsonNode before = last.put(key, row);
      assertThat(row.path("total").asLong())
          .as("a hidden reading in %s of %s", row, what)
          .isLessThan(SECRET);
      if (query.changes()) {
        assertThat(row.get("revision").asInt())
            .as("%s of %s", row, what)
            .isEqualTo(before == null ? 0 : before.get("revision").asInt() + 1);
      }
      // No released row of the first query is revised, so no derived one may be.
      if (before != null) {
        assertThat(before.get("status").asText())
            .as("before %s of %s", row, what)
            .isNotEqualTo("released");
      }
    }
    last.values().removeIf(row -> row.get("status").asText().equals("filtered"));
    assertThat(last.keySet()).as(what).containsExactlyElementsOf(expected.keySet());
    last.forEach(
        (key, row) -> {
          SqliteRows.Expected wanted = Objects.requireNonNull(expected.get(key));
          String where = "%s for %s of %s".formatted(row, wanted, what);
          assertThat(row.get("window_end").asText()).as(where).isEqualTo(wanted.end().toString());
          assertThat(row.get("status").asText()).as(where).isEqualTo(wanted.status());
          assertThat(row.path("contributors").asInt()).as(where).isEqualTo(wanted.contributors());
          for (int i = 0; i < wanted.values().size(); i++) {
            Double value = wanted.values().get(i);
            String field = RandomQuery.fieldName(i);
            assertThat(row.hasNonNull(field)).as(where).isEqualTo(value != null);
            if (value != null) {
              assertThat(row.get(field).asDouble()).as(where).isCloseTo(value, within(1e-6));
            }
          }
        });
  }

  /** The homes and the analyst. */
  private static final class Run {
    private final World world;
    private final SqliteRows sqlite;
    private final Random random;
    private final Map<String, List<byte[]>> unsent = new HashMap<>();

    Run(World world, SqliteRows sqlite, Random random) {
      this.world = world;
      this.sqlite = sqlite;
      this.random = random;
    }

    void play(List<RandomQuery> queries, List<Instant> borders) throws SQLException {
      ControllerNode host = world.addController();
      List<Group> groups =
          List.of(
              enrol(host, "north", "flat", 3),
              enrol(host, "north", "night", 4),
              enrol(host, "south", "flat", 4));
      int windows = borders.size() - 1;
      int pastLaunch = 1 + random.nextInt(windows - 1);
      int restart = random.nextInt(windows);
      for (int i = 0; i < windows; i++) {
        for (RandomQuery query : queries) {
          if (i == (query.past() ? pastLaunch : 0)) {
            launch(query.sql(borders.get(0)), !query.equals(queries.get(0)));
          }
        }
        world.runUntil(borders.get(i + 1).toEpochMilli());
        for (Group group : groups) {
          boolean troubled = random.nextInt(6) == 0 && i + 1 < windows;
          report(
              group,
              borders.get(i),
              borders.get(i + 1),
              troubled
                  ? RandomQuery.pick(random, List.of(Mishap.LOST, Mishap.LATE, Mishap.SPARSE))
                  : Mishap.NONE);
        }
        if (i == restart) {
          world.restartAll();
        }
        world.runUntil(world.now() + Duration.ofMinutes(20).toMillis());
      }
    }

    private Group enrol(ControllerNode host, String region, String tariff, int homes) {
      Map<String, String> metadata = Map.of("region", region, "tariff", tariff);
      return new Group(
          region,
          tariff,
          world.enrol(
              host,
              IntStream.range(0, homes)
                  .mapToObj(
                      i -> world.enrolment(region + tariff + i, POLICY).withMetadata(metadata))
                  .toList()));
    }

    private void launch(String sql, boolean derived) {
      CatalogEntry.Outcome outcome = world.launch(sql);
      assertThat(outcome.verdict())
          .as("%s: %s", sql, outcome.message())
          .isEqualTo(CatalogEntry.Verdict.DONE);
      assertThat(outcome.message().contains("spends nothing")).as(sql).isEqualTo(derived);
    }

    private void report(Group group, Instant start, Instant end, Mishap mishap)
        throws SQLException {
      List<Device> homes = new ArrayList<>(group.homes());
      Collections.shuffle(homes, random);
      int arriving = homes.size() - (mishap == Mishap.LOST ? 1 + random.nextInt(2) : 0);
      int holding = mishap == Mishap.SPARSE ? random.nextInt(SqliteRows.FLOOR) : homes.size();
      for (int i = 0; i < homes.size(); i++) {
        Device home = homes.get(i);
        boolean hidden = i >= arriving || Math.min(arriving, holding) < SqliteRows.FLOOR;
        Map<Instant, Integer> readings = new TreeMap<>();
        for (int left = i < holding ? 1 + random.nextInt(2) : 0; left > 0; left--) {
          readings.put(
              start.plusSeconds(random.nextLong(Duration.between(start, end).toSeconds())),
              random.nextInt(100) + (hidden ? SECRET : 0));
        }
        readings.forEach((at, wh) -> home.read(at.toEpochMilli(), Map.of("wh", wh)));
        // A home without any reading would not contribute.
        if (readings.isEmpty()) {
          home.read(start.toEpochMilli(), Map.of("volts", 230));
        }
        List<byte[]> records = List.copyOf(home.advance(end.toEpochMilli()).outbox());
        sqlite.add(start, group.region(), group.tariff(), home.id(), readings, i < arriving);
        home.outbox().clear();
        home.outbox().addAll(unsent.getOrDefault(home.id(), List.of()));
        unsent.put(home.id(), mishap == Mishap.LATE ? records : List.of());
        if (mishap != Mishap.LATE && i < arriving) {
          home.outbox().addAll(records);
        }
        home.upload();
        if (i >= arriving) {
          home.startNewChain(end.toEpochMilli());
        }
      }
    }
  }
}
