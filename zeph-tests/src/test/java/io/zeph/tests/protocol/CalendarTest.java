package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Sql;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.LaunchCheck;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.World;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bills and statistics for calendar periods, against sums of the plain readings. */
class CalendarTest {
  private static final long HOUR = 3_600_000;
  private static final String SCHEMA =
      """
      name: Meter
      tick: 1h
      maxEventsPerTick: 1
      streamAttributes:
        - {name: wh, type: integer, min: 0, max: 1000}
      streamPolicyOptions:
        - {name: billing, option: stream-aggregate, window: [2h, 1d, 1w, 1mo]}
        - {name: held, option: aggregate, clients: [3], window: [1mo], protocol: trustees}
        - {name: noisy, option: dp-aggregate, clients: [3], window: [1d], budget: {epsilon: 3, per: 1mo}}
      """;
  private static final String MONTHLY = "privacyPolicy: {wh: {option: billing, window: 1mo}}";
  private static final String FEBRUARY = "2024-02-01T00:00:00Z";
  private static final String MARCH = "2024-03-01T00:00:00Z";
  private static final Instant CHANGE = Instant.parse("2024-02-20T02:00:00Z");

  private final World world = new World(1, SCHEMA, Instant.parse(FEBRUARY));
  private final ControllerNode host = world.addController();
  private final MovingZone zone = MovingZone.reset();

  /** What all homes used together in each hour. */
  private final NavigableMap<Long, Long> plain = new TreeMap<>();

  private final Random random = new Random(1);

  @AfterEach
  void close() {
    world.close();
  }

  @Test
  void bill_forALocalMonth_isTheSumOfItsReadings() {
    enrol(1, MONTHLY);
    launchBill("Europe/London", "1 MONTH");
    live("2024-03-15T00:00:00Z");
    world.restartAll();
    live("2024-05-01T01:00:00Z");

    assertReleased(FEBRUARY, MARCH, "2024-03-31T23:00:00Z", "2024-04-30T23:00:00Z");
  }

  @Test
  void weeks_startOnMondayAtTheOffset() {
    enrol(1, "privacyPolicy: {wh: {option: billing, window: 1d}}");
    String sql =
        bill("Europe/Berlin", "1 WEEK, OFFSET 6 HOURS")
            .replace("WITH (", "WITH (START_TIME = '2024-02-01', ");
    assertThat(Explained.of(world, sql).get("window")).startsWith("1w in Europe/Berlin, offset 6h");
    world.launch(sql);
    live("2024-02-20T00:00:00Z");

    assertReleased("2024-02-05T05:00:00Z", "2024-02-12T05:00:00Z", "2024-02-19T05:00:00Z");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1 DAY", "31 DAYS", "5 WEEKS"})
  void monthlyPolicy_refusesOtherWindows(String size) {
    enrol(1, MONTHLY);
    assertThat(world.launch(bill("UTC", size)).message()).contains("window_too_fine");
  }

  @Test
  void monthlyBudget_isRefilledOnTheFirst() {
    enrol(3, "privacyPolicy: {wh: {option: noisy}}");
    String sql =
        "CREATE STREAM q WITH (EPSILON = 1) AS SELECT SUM(wh) AS wh FROM Meter WINDOW TUMBLING"
            + " (SIZE 1 DAY)";
    assertThat(Explained.of(world, sql).get("budget"))
        .contains("3 per 1mo", "3 of 29 windows", "EPSILON = 0.096774");
    world.launch(sql);
    live("2024-03-06T00:00:00Z");

    assertThat(released().map(row -> row.get("window_start").asText().substring(5, 10)))
        .containsExactly("02-01", "02-02", "02-03", "03-01", "03-02", "03-03");
  }

  @Test
  void launch_windowOfTooManySkipBorders_isRefused() {
    assertThat(world.launch(bill("UTC", "10 YEARS")).verdict())
        .isEqualTo(CatalogEntry.Verdict.DONE);
    BoundQuery query =
        Binder.bind(
            Sql.parseQuery("query", bill("UTC", "2 YEARS")),
            List.of(SchemaParser.parse("schema", SCHEMA + "skipBorders: 1h")));
    assertThatThrownBy(() -> LaunchCheck.require(query, Period.of(query, world.now())))
        .hasMessageContaining("skipBorders of 1h");
  }

  @ParameterizedTest
  @CsvSource({
    "1, 2024-02-29T23:00:00Z, 2024-03-31T23:00:00Z",
    "-1, 2024-03-01T01:00:00Z, 2024-04-01T01:00:00Z"
  })
  void zoneData_updatedBeforeTheBorder_moveTheOpenMonth(int hours, String march, String april) {
    enrol(1, MONTHLY);
    launchBill(MovingZone.ID, "1 MONTH");
    live("2024-02-10T00:00:00Z");
    updateAll(hours);
    live("2024-04-02T00:00:00Z");

    assertReleased(FEBRUARY, march, april);
  }

  @ParameterizedTest
  @CsvSource({
    "1, false, 2024-03-31T23:00:00Z, 2024-04-30T23:00:00Z",
    "-1, false, 2024-04-01T01:00:00Z, 2024-05-01T01:00:00Z",
    "1, true, 2024-03-31T23:00:00Z, 2024-04-30T23:00:00Z"
  })
  void zoneData_updatedAfterARelease_billEachHourOnce(
      int hours, boolean trustees, String april, String may) {
    if (trustees) {
      world.addTrustee("notary");
      world.enrol(
          world.addController(),
          IntStream.range(0, 3)
              .mapToObj(
                  i ->
                      world.enrolment(
                          "home" + i, "trustees: [notary]\nprivacyPolicy: {wh: {option: held}}"))
              .toList());
    } else {
      enrol(1, MONTHLY);
    }
    world.launch(
        bill(MovingZone.ID, "1 MONTH").replace(trustees ? " GROUP BY STREAM_ID" : ";", ""));
    live("2024-03-10T00:00:00Z");
    updateAll(hours);
    live("2024-05-02T00:00:00Z");

    assertReleased(FEBRUARY, MARCH, april, may);
  }

  @Test
  void zoneData_olderAtTheController_withholdTheMonthUntilItIsUpdated() {
    enrol(1, MONTHLY);
    zone.updateServer(MovingZone.law(CHANGE, 1));
    launchBill(MovingZone.ID, "1 MONTH");
    live("2024-03-01T06:00:00Z");
    assertThat(reasons()).containsExactly("time_zone_differs");

    updateAll(1);
    live("2024-03-04T00:00:00Z");
    assertReleased(FEBRUARY, "2024-02-29T23:00:00Z");
  }

  @ParameterizedTest
  @CsvSource({
    "1, 2024-02-29T23:00:00Z, 2024-03-31T23:00:00Z",
    "-1, 2024-03-01T01:00:00Z, 2024-04-01T01:00:00Z"
  })
  void zoneData_olderAtTheServer_withholdTheMonthUntilARetry(
      int hours, String march, String april) {
    enrol(1, MONTHLY);
    zone.updateParties(MovingZone.law(CHANGE, hours));
    launchBill(MovingZone.ID, "1 MONTH");
    live("2024-03-05T00:00:00Z");
    assertThat(reasons()).containsExactly("time_zone_differs");

    updateAll(hours);
    world.submit(id -> new Command.Retry(id, "q", new Period(millis(FEBRUARY), millis(march))));
    live("2024-04-02T00:00:00Z");
    assertReleased(FEBRUARY, march, april);
  }

  @Test
  void zoneData_updated_addNoMonthAfterTheEnd() {
    enrol(1, MONTHLY);
    world.launch(
        bill(MovingZone.ID, "1 MONTH").replace("WITH (", "WITH (END_TIME = '2024-03-01', "));
    live("2024-02-10T00:00:00Z");
    updateAll(1);
    live("2024-04-02T00:00:00Z");

    assertReleased(FEBRUARY, "2024-02-29T23:00:00Z");
    assertThat(world.catalog().query("q").orElseThrow().state())
        .isEqualTo(CatalogEntry.State.FINISHED);
  }

  @Test
  void zoneData_updated_stopNoQueryOfShortWindows() {
    enrol(1, "privacyPolicy: {wh: {option: billing, window: 2h}}");
    live("2024-02-20T00:00:00Z");
    launchBill(MovingZone.ID, "2 HOURS");
    live("2024-02-20T07:00:00Z");
    updateAll(1);
    live("2024-02-20T14:00:00Z");

    assertThat(released().map(row -> row.get("window_start").asText().substring(11, 13)))
        .containsExactly("00", "02", "04", "07", "09", "11");
  }

  @ParameterizedTest
  @CsvSource({"1, 01", "-1, 01", "1, 10", "-1, 10"})
  void derivedMonth_afterALateUpdateOfZoneData_hasItsOwnDays(int hours, String day) {
    enrol(1, "privacyPolicy: {wh: {option: billing, window: 1d}}");
    world.launch(bill(MovingZone.ID, "1 DAY").replace("STREAM q", "STREAM days"));
    launchBill(MovingZone.ID, "1 MONTH");
    live("2024-03-" + day + "T12:00:00Z");
    updateAll(hours);
    live("2024-04-02T00:00:00Z");

    long april = millis("2024-04-01T00:00:00Z") - hours * HOUR;
    assertThat(world.rows("q"))
        .extracting(row -> row.get("status").asText() + " " + row.get("wh"))
        .containsExactly(
            "released " + used(millis(FEBRUARY), millis(MARCH)),
            "released " + used(millis(MARCH), april));
  }

  private long used(long from, long until) {
    return plain.subMap(from, until).values().stream().mapToLong(each -> each).sum();
  }

  private void updateAll(int hours) {
    zone.updateServer(MovingZone.law(CHANGE, hours));
    zone.updateParties(MovingZone.law(CHANGE, hours));
    world.restartAll();
    world.settle();
  }

  private void enrol(int homes, String policy) {
    world.enrol(
        host,
        IntStream.range(0, homes).mapToObj(i -> world.enrolment("home" + i, policy)).toList());
  }

  private static String bill(String zone, String size) {
    return "CREATE STREAM q WITH (TIME_ZONE = '%s') AS SELECT SUM(wh) AS wh FROM Meter WINDOW TUMBLING (SIZE %s) GROUP BY STREAM_ID"
        .formatted(zone, size);
  }

  private void launchBill(String zoneId, String size) {
    assertThat(world.launch(bill(zoneId, size)).verdict()).isEqualTo(CatalogEntry.Verdict.DONE);
  }

  /** Every device reads once an hour, and uploads at the hour's end. */
  private void live(String until) {
    for (long hour = world.now(); hour < millis(until); hour += HOUR) {
      for (Device device : world.devices()) {
        long used = random.nextInt(1000);
        plain.merge(hour, used, Long::sum);
        device.read(hour, Map.of("wh", used));
        device.advance(hour + HOUR).flush();
      }
      world.runUntil(hour + HOUR);
      world.devices().forEach(Device::upload);
      world.settle();
    }
  }

  /** The released rows are those between these borders, with the sums of the plain readings. */
  private void assertReleased(String... borders) {
    List<String> expected = new ArrayList<>();
    for (int i = 1; i < borders.length; i++) {
      long sum = used(millis(borders[i - 1]), millis(borders[i]));
      expected.add(borders[i - 1] + " " + borders[i] + " " + sum);
    }
    assertThat(
            released()
                .map(
                    row ->
                        row.get("window_start").asText()
                            + " "
                            + row.get("window_end").asText()
                            + " "
                            + row.get("wh")))
        .as("%s", world.rows("q"))
        .isEqualTo(expected);
  }

  private Stream<JsonNode> released() {
    return world.rows("q").stream().filter(row -> !row.has("reason"));
  }

  private List<String> reasons() {
    return world.rows("q").stream().map(row -> row.path("reason").asText()).toList();
  }

  private static long millis(String time) {
    return Instant.parse(time).toEpochMilli();
  }
}
