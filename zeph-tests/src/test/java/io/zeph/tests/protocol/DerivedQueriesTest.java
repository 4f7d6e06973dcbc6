package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.Bound;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.CatalogTables;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.Routes;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Task;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DerivedQueriesTest extends DerivedFleet {
  private static final String TOTAL = "SUM(level) AS total";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void rollUps_agreeWithThePlainReadings(boolean restarts) {
    List<Device> devices = all(enrolIn("north", 3, AT_LEAST_3), enrolIn("south", 4, AT_LEAST_3));
    launch(SOURCE);
    launch(query("coarse", TOTAL + ", AVG(level) AS mean, SUM(level) / 1000 AS thousands", 2));
    launch(query("north", TOTAL, 3) + " WHERE region = 'north'");
    launch(
        "CREATE STREAM smooth AS SELECT "
            + TOTAL
            + " FROM Sensor WINDOW HOPPING (SIZE 3 MINUTES, ADVANCE BY 1 MINUTE)");
    launch(
        "CREATE STREAM peak AS SELECT region, MAX(total) AS peak FROM q WINDOW TUMBLING (SIZE 6"
            + " MINUTES) GROUP BY region");
    launch(
        "CREATE STREAM smoothPeak AS SELECT MAX(total) AS peak, COUNT(*) AS n FROM smooth WINDOW"
            + " TUMBLING (SIZE 2 MINUTES)");
    launch("CREATE STREAM doubled AS SELECT total * 2 AS twice FROM coarse WHERE total > 0");

    for (int minute = 0; minute < 6; minute++) {
      play(minute, minute + 1, devices);
      if (restarts) {
        world.restartAll();
      }
    }
    world.settle();

    assertThat(rows("coarse", "total", "contributors"))
        .isEqualTo(
            Stream.of(0, 2, 4).map(at -> at + " released " + sum(at, at + 2) + " 7").toList());
    assertThat(world.rows("coarse").get(0).get("mean").asDouble())
        .isCloseTo(plain(0, 2, each -> true).getAverage(), within(1e-9));
    assertThat(world.rows("coarse").get(0).get("thousands").decimalValue())
        .isEqualByComparingTo(BigDecimal.valueOf(sum(0, 2), 3));
    assertThat(rows("north", "total", "contributors"))
        .isEqualTo(
            Stream.of(0, 3)
                .map(at -> at + " released " + sum(at, at + 3, "north") + " 3")
                .toList());
    assertThat(rows("smooth", "total", "window_end"))
        .isEqualTo(
            IntStream.range(0, 4)
                .mapToObj(at -> at + " released " + sum(at, at + 3) + " " + time(at + 3))
                .toList());
    assertThat(rows("peak", "region", "peak"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of("north", "south")
                .map(
                    region ->
                        "0 released "
                            + region
                            + " "
                            + IntStream.range(0, 6)
                                .mapToLong(at -> sum(at, at + 1, region))
                                .max()
                                .orElseThrow())
                .toList());
    assertThat(rows("smoothPeak", "peak", "n"))
        .isEqualTo(
            Stream.of(0, 2)
                .map(
                    at -> at + " released " + Math.max(sum(at, at + 3), sum(at + 1, at + 4)) + " 2")
                .toList());
    assertThat(rows("doubled", "twice"))
        .isEqualTo(Stream.of(0, 2, 4).map(at -> at + " released " + 2 * sum(at, at + 2)).toList());
  }

  @Test
  void pastTime_isAnswered_withoutAWordToAnyController() {
    List<Device> devices = enrolIn("north", 3, AT_LEAST_3);
    launch(first(4, SOURCE));
    play(0, 4, devices);
    host.crash();
    world.restartAll();
    int requests = world.logs().of(world.topics().requests()).size();
    String sql = query("past", TOTAL, 2) + between(0, 4);

    Explained explained = Explained.of(world, sql);
    assertThat(world.launch(sql).message())
        .contains("derived from the totals of q, and spends nothing");

    assertThat(List.of(explained.get("outcome"), explained.get("derived from")))
        .containsExactly("derived", "q");
    assertThat(rows("past", "total"))
        .containsExactly("0 released " + sum(0, 2), "2 released " + sum(2, 4));
    assertThat(stateOf("past")).isEqualTo(CatalogEntry.State.FINISHED);
    assertThat(world.logs().of(world.topics().requests())).hasSize(requests);
  }

  @Test
  void catalog_saysWhichQueryFeedsWhich_andADerivedOneHoldsNothing() {
    enrolIn("north", 3, AT_LEAST_3);
    launch(SOURCE);
    launch(query("coarse", TOTAL, 2));
    launch("CREATE STREAM peak AS SELECT MAX(total) FROM coarse");
    Catalog catalog = world.catalog();

    assertThat(CatalogTables.queries(catalog, world.service()))
        .extracting(row -> row.get(0) + "<" + row.get(CatalogTables.QUERIES.indexOf("source")))
        .containsExactly("coarse<q", "peak<coarse", "q<");
    assertThat(Explained.explainer(world).describe(catalog.query("coarse").orElseThrow()))
        .contains(List.of("derived from", "q"), List.of("feeds", "peak"));
    assertThat(catalog.running()).extracting(CatalogEntry.Query::name).containsExactly("q");
    assertThat(Explained.of(world, query("other", "SUM(steps)", 1)).get("outcome"))
        .isEqualTo("released");
    assertThat(
            world
                .submit(id -> new Command.Retry(id, "coarse", new Period(minute(0), minute(2))))
                .message())
        .endsWith("RETRY q");
  }

  @Test
  void withheldPart_isMissing_untilItRecovers() {
    List<Device> north = enrolIn("north", 3, AT_LEAST_3);
    List<Device> south = enrolIn("south", 4, AT_LEAST_3);
    launch(first(2, SOURCE));
    launch(query("both", TOTAL, 2) + between(0, 2));
    launch(query("south", TOTAL, 2) + " WHERE region = 'south'" + between(0, 2));
    launch("CREATE STREAM copy AS SELECT * FROM both");
    play(0, 2, north);
    assertThat(world.rows("both").get(0).get("retry_until")).isNotNull();
    world.restartAll();

    read(0, south);
    pass(MINUTE);
    read(1, south);
    pass(MINUTE);

    long known = sum(0, 2, "north");
    assertThat(rows("both", "total", "contributors"))
        .containsExactly(
            "0 partial " + known + " 3",
            "0 partial " + (known + sum(0, 1, "south")) + " 7",
            "0 released " + sum(0, 2) + " 7");
    assertThat(rows("copy", "total")).isEqualTo(rows("both", "total"));
    assertThat(rows("south", "total", "reason"))
        .containsExactly(
            "0 withheld records_missing",
            "0 partial " + sum(0, 1, "south"),
            "0 released " + sum(0, 2, "south"));
  }

  @Test
  void partialRow_thatAConditionLeavesOut_isStillMissing() {
    List<Device> north = enrolIn("north", 3, AT_LEAST_3);
    List<Device> south = enrolIn("south", 3, AT_LEAST_3);
    String sum =
        "CREATE STREAM %s AS SELECT SUM(total) AS total FROM %s WINDOW TUMBLING (SIZE 2 MINUTES)";
    launch(SOURCE);
    launch(query("every", TOTAL + ", COUNT(level) AS n", 1));
    launch(query("full", TOTAL, 1) + " HAVING COUNT(level) > 3");
    launch(sum.formatted("afterWhere", "every") + " WHERE n > 3");
    launch(sum.formatted("afterHaving", "full"));
    play(0, 1, all(north, south));
    play(1, 2, north);

    read(1, south);
    pass(MINUTE / 2);

    assertThat(List.of("afterWhere", "afterHaving"))
        .allSatisfy(
            name ->
                assertThat(rows(name, "total"))
                    .containsExactly("0 partial " + sum(0, 1), "0 released " + sum(0, 2)));
  }

  @Test
  void revisedPart_revisesOnlyUnderEmitChanges_andContributorsAreTheLeastOverTime() {
    List<Device> devices = enrolIn("north", 7, AT_LEAST_3);
    launch(SOURCE + " EMIT CHANGES");
    launch(query("once", TOTAL, 2));
    launch(query("revised", TOTAL, 2) + " EMIT CHANGES");
    play(0, 1, devices);
    play(1, 2, devices.subList(0, 4));
    long before = sum(0, 2);

    read(1, devices.subList(4, 7));
    pass(MINUTE / 2);

    assertThat(rows("once", "total", "contributors"))
        .containsExactly("0 released " + before + " 4");
    assertThat(rows("revised", "revision", "total", "contributors"))
        .containsExactly("0 released 0 " + before + " 4", "0 released 1 " + sum(0, 2) + " 7");
  }

  @Test
  void suppressedPart_isInNoDerivedRow() {
    List<Device> devices = enrolIn("north", 4, AT_LEAST_3);
    launch(SOURCE);
    launch(query("coarse", TOTAL + ", COUNT(level) AS n, AVG(level) AS mean", 2));
    launch(query("same", "AVG(level) AS mean", 1));
    launch(
        "CREATE STREAM read AS SELECT SUM(total) AS total FROM q WINDOW TUMBLING (SIZE 2 MINUTES)");
    play(0, 1, devices);
    world.runUntil(minute(2));
    for (Device device : devices.subList(1, 4)) {
      device.read(minute(1), Map.of("steps", 1));
      device.advance(minute(2)).upload();
    }
    play(1, 2, devices.subList(0, 1));

    assertThat(rows("q", "total", "n")).endsWith("1 released null 1");
    assertThat(rows("coarse", "total", "n")).containsExactly("0 partial " + sum(0, 1) + " 5");
    assertThat(world.rows("coarse").get(0).get("mean").asDouble()).isEqualTo(sum(0, 1) / 4.0);
    assertThat(rows("same", "reason"))
        .containsExactly("0 released", "1 withheld population_below_minimum");
    assertThat(rows("read", "total")).containsExactly("0 partial " + sum(0, 1));
  }

  @Test
  void sealedRows_areNotKept_andFeedNothing() {
    List<Device> devices = enrolIn("north", 3, AT_LEAST_3);
    launch(
        SOURCE.replace(
            "WITH (",
            "WITH (RECIPIENT = '%s', "
                .formatted(RecipientText.format(world.service().keys().publicKeys()))));
    play(0, 1, devices);
    play(1, 2, List.of());

    assertThat(rows("q")).containsExactly("0 sealed", "1 withheld");
    assertThat(stored(FormatId.KEPT_ROW)).isZero();
    assertThat(world.launch(query("coarse", TOTAL, 2)).message()).endsWith("its rows are sealed");
    assertThatThrownBy(() -> world.launch("CREATE STREAM r AS SELECT total FROM q"))
        .hasMessageContaining("sealed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " WITH (FILTERED_ROWS = 'MARK')"})
  void rowsThatHavingLeftOut_feedNothing(String marks) {
    List<Device> devices = enrolIn("north", 3, AT_LEAST_3);
    launch(SOURCE + " HAVING WINDOWSTART > '%s'".formatted(time(0)) + marks);
    launch(
        "CREATE STREAM read AS SELECT SUM(total) AS total, COUNT(*) AS n FROM q WINDOW TUMBLING"
            + " (SIZE 2 MINUTES)");
    assertThat(world.launch(query("coarse", TOTAL, 2)).message())
        .contains("its HAVING", "one query would serve both");
    play(0, 2, devices);

    assertThat(rows("read", "total", "n")).containsExactly("0 released " + sum(1, 2) + " 1");
  }

  @Test
  void refusal_namesAQueryThatServesBoth() {
    enrolIn("north", 3, AT_LEAST_3);
    String running = query("q", TOTAL, 2);
    String refused = query("other", "region, VAR_POP(level)", 3) + " GROUP BY region";
    launch(running);

    String message = world.launch(refused).message();
    assertThat(Explained.of(world, refused).get("refusal")).isEqualTo(message);
    String common = message.substring(message.indexOf("SELECT"));
    assertThat(common)
        .isEqualTo(
            "SELECT region, SUM(level), VAR_POP(level) FROM Sensor WINDOW TUMBLING (SIZE 1 MINUTE)"
                + " GROUP BY region");
    terminate("q");
    launch("CREATE STREAM common AS " + common);
    assertThat(List.of(running, refused))
        .allSatisfy(
            sql ->
                assertThat(world.launch(sql).message())
                    .contains("derived from the totals of common"));
  }

  @Test
  void noisyRows_addUp_andCostNoEpsilon() {
    List<Device> devices = all(enrolIn("north", 3, NOISY), enrolIn("south", 3, NOISY));
    launch(SOURCE.replace("WITH (", "WITH (EPSILON = 1, "));
    launch(query("stated", TOTAL, 2) + " WITH (EPSILON = 1)");
    launch(query("unstated", TOTAL, 2));
    play(0, 2, devices);

    assertThat(rows("q")).as("a budget of 2").hasSize(4).allMatch(row -> row.endsWith("released"));
    long total = world.rows("q").stream().mapToLong(row -> row.get("total").asLong()).sum();
    JsonNode part = world.rows("q").get(0);
    JsonNode row = world.rows("stated").get(0);
    assertThat(row.get("total").asLong()).isEqualTo(total);
    assertThat(row.has("epsilon")).isFalse();
    assertThat(
            (row.at("/ci95/total/1").asDouble() - total)
                / (part.at("/ci95/total/1").asDouble() - part.get("total").asLong()))
        .isBetween(1.8, 2.0);
    assertThat(world.rows("unstated")).containsExactly(row);
  }

  @Test
  void hoppingWithoutASource_runsItsSteps_andEndsAfterItsLastRow() {
    List<Device> devices = enrolIn("north", 3, AT_LEAST_3);
    launch(
        "CREATE STREAM q AS SELECT "
            + TOTAL
            + " FROM Sensor WINDOW HOPPING (SIZE 2 MINUTES, ADVANCE BY 1 MINUTE, GRACE PERIOD 5"
            + " SECONDS) HAVING SUM(level) > 0"
            + between(0, 3));
    play(0, 2, devices);
    world.restartAll();
    play(2, 3, List.of());
    assertThat(stateOf("q")).isEqualTo(CatalogEntry.State.FINISHED);
    read(2, devices);
    pass(MINUTE);

    assertThat(rows("q", "total"))
        .containsExactly(
            "0 released " + sum(0, 2), "1 partial " + sum(1, 2), "1 released " + sum(1, 3));
  }

  @Test
  void bills_addUpByPseudonym_andOverAllStreams() {
    List<Device> devices = enrolIn("north", 2, OWN);
    launch(
        "CREATE STREAM q AS SELECT PSEUDONYM(STREAM_ID) AS home, "
            + TOTAL
            + MINUTES
            + " GROUP BY STREAM_ID");
    launch(query("bills", "PSEUDONYM(STREAM_ID) AS home, " + TOTAL, 2) + " GROUP BY STREAM_ID");
    launch(query("everyone", TOTAL, 2));
    launch(
        "CREATE STREAM peaks AS SELECT MAX(total) AS peak FROM q WINDOW TUMBLING (SIZE 2 MINUTES)"
            + " GROUP BY home");
    assertThat(world.launch(query("named", TOTAL, 2) + " GROUP BY STREAM_ID").message())
        .contains("its rows do not show STREAM_ID");
    assertThat(world.launch(query("local", "region, " + TOTAL, 2) + " GROUP BY region").message())
        .contains("its rows do not show region");
    play(0, 1, devices);
    play(1, 2, devices.subList(0, 1));

    LongSummaryStatistics whole = plain(0, 2, each -> each.stream().equals("s0"));
    long half = sum(0, 2) - whole.getSum();
    assertThat(rows("bills", "total"))
        .containsExactlyInAnyOrder("0 released " + whole.getSum(), "0 partial " + half);
    assertThat(rows("peaks", "peak"))
        .containsExactlyInAnyOrder("0 released " + whole.getMax(), "0 partial " + half);
    assertThat(rows("everyone", "total", "contributors"))
        .containsExactly("0 partial " + sum(0, 2) + " 2");
    assertThat(rows("q", "home"))
        .containsAll(
            rows("bills", "home").stream().map(row -> row.replace("partial", "released")).toList());
  }

  @Test
  void timeOutsideTheSourcesRun_isMissing_andARelaunchIsAnotherSource() {
    List<Device> devices = enrolIn("north", 3, AT_LEAST_3);
    play(0, 1, devices);
    launch(SOURCE);
    launch(query("coarse", TOTAL, 3));
    launch("CREATE STREAM copy AS SELECT total FROM coarse");
    assertThat(world.launch(query("early", TOTAL, 1) + between(0, 2)).message())
        .contains("it has no totals before " + time(1));
    play(1, 4, devices);

    assertThat(world.submit(id -> new Command.Terminate(id, "q")).message())
        .endsWith("end too: coarse.");
    launch(SOURCE);
    play(4, 6, devices);

    assertThat(rows("coarse", "total"))
        .containsExactly("0 partial " + sum(1, 3), "3 partial " + sum(3, 4));
    assertThat(rows("copy", "total")).isEqualTo(rows("coarse", "total"));
    assertThat(List.of(stateOf("coarse"), stateOf("copy")))
        .containsOnly(CatalogEntry.State.FINISHED);
  }

  @Test
  void groupThatJoinsLater_orIsSlow_isWaitedFor() {
    List<Device> north = enrolIn("north", 3, AT_LEAST_3);
    launch(SOURCE);
    launch(query("coarse", TOTAL, 2));
    pass(1000);
    host = world.addController();
    List<Device> south = enrolIn("south", 3, AT_LEAST_3);
    south.forEach(device -> device.advance(minute(1)).upload());
    play(0, 1, north);
    host.crash();
    play(1, 2, all(north, south));
    assertThat(rows("coarse")).isEmpty();

    host.start();
    pass(SETTLED);

    assertThat(rows("coarse", "total", "contributors"))
        .containsExactly("0 released " + sum(0, 2) + " 6");
  }

  @Test
  void lostParts_areAskedForAgain() {
    List<Device> devices = all(enrolIn("north", 3, AT_LEAST_3), enrolIn("south", 3, AT_LEAST_3));
    launch(first(2, SOURCE));
    play(0, 2, devices);
    Bound query = world.bindAny(query("past", TOTAL, 2) + between(0, 2));
    world.send(
        new Command.Launch(
            "id",
            "past",
            new QuerySource(query.sql(), query.schema().yaml()),
            Period.of(query, world.now())));
    Task manager = world.tasks().get(0);
    manager.consume(world.now());
    manager.commit();
    int partition =
        world
            .service()
            .partitions()
            .ofRoute(Routes.homeOf(world.catalog().query("past").orElseThrow().launch()));
    Task home = world.tasks().get(2 + 2 * partition);
    for (Task task :
        List.of(home, world.tasks().get(2), world.tasks().get(4), world.tasks().get(6))) {
      while (task.consume(world.now())) {
        task.commit();
      }
    }
    world
        .tasks()
        .forEach(
            task -> {
              task.tick(world.now());
              task.commit();
            });

    // Nobody is told of the loss.
    home.seek(world.logs().partition(world.topics().replies(), partition).size());
    world.settle();

    assertThat(rows("past", "total")).containsExactly("0 released " + sum(0, 2));
  }

  @Test
  void keptRows_expire_andEndedQueriesLeaveNothing() {
    List<Device> devices = enrolIn("north", 3, AT_LEAST_3);
    launch(first(2, SOURCE));
    launch(query("finished", TOTAL, 2) + between(0, 2));
    launch(query("stopped", TOTAL, 1) + between(0, 2));
    play(0, 2, devices);
    terminate("stopped");
    long kept = world.service().timing().rowsKeptMillis();
    world.runUntil(minute(0) + kept - MINUTE);
    assertThat(stored(FormatId.KEPT_ROW)).isEqualTo(5);

    world.runUntil(minute(0) + 2 * kept + Duration.ofDays(3).toMillis());

    assertThat(
            List.of(
                FormatId.KEPT_ROW,
                FormatId.FEED,
                FormatId.SUBSCRIPTION,
                FormatId.DERIVED_QUERY,
                FormatId.DERIVED_PROGRESS,
                FormatId.DERIVED_PART,
                FormatId.DUE_ROW,
                FormatId.WRITTEN_ROW))
        .allSatisfy(table -> assertThat(stored(table)).as(table.title()).isZero());
    assertThat(world.launch("CREATE STREAM r AS SELECT total FROM q").message())
        .contains("no rows of q are kept");
  }

  @Test
  void runningQueries_keepNoMoreThanTheRetention() {
    launch(query("q", TOTAL, 10 * 1440));
    launch(query("coarse", TOTAL, 20 * 1440));

    pass(Duration.ofDays(1000).toMillis());

    assertThat(rows("coarse")).hasSize(50).doesNotHaveDuplicates();
    assertThat(stored(FormatId.KEPT_ROW)).isBetween(60L, 62L);
    assertThat(stored(FormatId.DERIVED_PART)).isBetween(40L, 42L);
  }

  @Test
  void rowOfThousandsOfParts_isAddedUpInSteps() {
    int minutes = 2100;
    Device meter = enrolIn("north", 1, OWN).get(0);
    world.jumpTo(minute(minutes + 1));
    IntStream.range(0, minutes).forEach(minute -> read(minute, List.of(meter)));
    launch(query("q", TOTAL, 1) + " GROUP BY STREAM_ID" + between(0, minutes));

    launch(
        "CREATE STREAM whole AS SELECT SUM(total) AS total, COUNT(*) AS n FROM q WINDOW HOPPING"
            + " (SIZE 35 HOURS, ADVANCE BY 1 HOUR)"
            + between(0, minutes));

    assertThat(rows("whole", "total", "n"))
        .containsExactly("0 released " + sum(0, minutes) + " " + minutes);
  }

  private long stored(FormatId table) {
    return Stream.of(2, 4, 6)
        .flatMap(coordinator -> world.tasks().get(coordinator).state().entries().keySet().stream())
        .filter(key -> key[0] == table.letter())
        .count();
  }
}
