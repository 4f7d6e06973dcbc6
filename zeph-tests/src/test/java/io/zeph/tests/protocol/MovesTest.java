package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A window takes each stream with the metadata that it had at the window's start. */
class MovesTest extends Fleet {
  private static final String BY_REGION =
      "CREATE STREAM q AS SELECT region, SUM(level) AS total" + MINUTES + " GROUP BY region";
  private static final String SINCE_NOON = " WITH (START_TIME = '2025-03-01 12:00')";

  @ParameterizedTest
  @ValueSource(strings = {"aggr", "held"})
  void pastQuery_acrossAMove_countsTheStreamWhereItWas(String option) {
    world.addTrustee("council");
    String policy = "trustees: [council]\n" + policy("{option: " + option + ", clients: 3}");
    enrol(host, 4, policy, Map.of("region", "north"));
    enrol(host, 3, policy, Map.of("region", "south"));
    move("s3", "south", 1);
    play(3);

    launch(BY_REGION + SINCE_NOON);
    report(3, world.devices());

    assertThat(totals("north")).containsExactly("0:15", "1:15", "2:7", "3:7");
    assertThat(totals("south")).containsExactly("0:112", "1:112", "2:120", "3:120");
  }

  @Test
  void runningQuery_movesTheStreamWithTheNextWindow() {
    enrol(host, 4, AT_LEAST_3, Map.of("region", "north"));
    enrol(host, 3, AT_LEAST_3, Map.of("region", "south"));
    launch(BY_REGION);

    move("s3", "south", 0);
    play(2);

    assertThat(totals("north")).containsExactly("0:15", "1:7");
    assertThat(totals("south")).containsExactly("0:112", "1:120");
  }

  @Test
  void query_launchedJustAfterAMove_followsItFromTheNextWindow() {
    enrol(host, 4, AT_LEAST_3, Map.of("region", "north"));
    move("s3", "south", 0);

    launch(TOTALS + " WHERE region = 'north'");
    report(0, world.devices());
    report(1, world.devices());

    assertThat(outcomes()).containsExactly("15/4", "7/3");
  }

  @Test
  void timeBeforeEnrolment_hasTheFirstMetadata() {
    enrol(host, 3, AT_LEAST_3, Map.of("region", "north"));
    for (Device device : world.devices()) {
      device.startNewChain(minute(-1));
      fill(device, -1);
      device.upload();
      move(device.id(), "south", 0);
    }

    launch(BY_REGION + " WITH (START_TIME = '2025-03-01 11:59', END_TIME = '2025-03-01 12:00')");

    assertThat(totals("north")).containsExactly("59:7");
    assertThat(totals("south")).isEmpty();
  }

  @Test
  void groups_thatComeAndGo_haveRowsOnlyWhileTheyHaveStreams_throughRestarts() {
    enrol(host, 1, PUBLIC, Map.of("region", "north"));
    move("s0", "south", 0);
    move("s0", "west", 1);
    move("s0", "north", 2);
    play(4);
    host.crash();

    launch(BY_REGION + SINCE_NOON);
    world.restartAll();
    host.start();
    move("s0", "south", 4);
    report(4, world.devices());
    world.restartAll();
    report(5, world.devices());

    assertThat(totals("north")).containsExactly("0:1", "3:1", "4:1");
    assertThat(totals("south")).containsExactly("1:1", "5:1");
    assertThat(totals("west")).containsExactly("2:1");
  }

  @Test
  void query_whoseStreamsHaveAllLeft_waitsForMore() {
    enrol(host, 1, PUBLIC, Map.of("region", "north"));
    move("s0", "south", 0);
    play(2);
    launch(BY_REGION + " WHERE region = 'north'" + SINCE_NOON);

    move("s0", "north", 2);
    report(2, world.devices());
    report(3, world.devices());

    assertThat(totals("north")).containsExactly("0:1", "3:1");
  }

  @Test
  void rowsOfOneStream_carryTheLabelsAndPseudonymsOfTheirTime() {
    enrol(host, 1, PUBLIC, Map.of("region", "north"));
    move("s0", "south", 0);
    move("s0", "north", 1);
    play(3);
    String past =
        MINUTES
            + " GROUP BY STREAM_ID, region"
            + SINCE_NOON.replace(")", ", END_TIME = '2025-03-01 12:03')");

    launch("CREATE STREAM q AS SELECT region, SUM(level) AS total" + past);
    launch("CREATE STREAM p AS SELECT PSEUDONYM(region) AS place, SUM(level) AS total" + past);

    assertThat(totals("north")).containsExactly("0:1", "2:1");
    assertThat(totals("south")).containsExactly("1:1");
    assertThat(world.catalog().query("q").orElseThrow().state())
        .isEqualTo(CatalogEntry.State.FINISHED);
    List<String> places = world.rows("p").stream().map(row -> row.get("place").asText()).toList();
    assertThat(places.get(0)).isEqualTo(places.get(2)).isNotEqualTo(places.get(1));
  }

  @Test
  void laterQuery_getsAStream_forTheTimeInWhichAnEarlierOneDoesNotSelectIt() {
    enrol(host, 4, AT_LEAST_3, Map.of("region", "north"));
    enrol(host, 3, AT_LEAST_3, Map.of("region", "south"));
    move("s3", "south", 0);
    play(2);

    launch(TOTALS.replace(" q ", " first ") + " WHERE region = 'north'" + SINCE_NOON);
    launch(TOTALS + SINCE_NOON);

    assertThat(outcomes("first")).containsExactly("15/4", "7/3");
    assertThat(outcomes()).containsExactly("112/3", "120/4");
  }

  @Test
  void move_costsNoPlanForGroupsThatItLeavesAlone() {
    enrol(host, 3, OWN, Map.of("region", "north"));
    move("s0", "south", 0);
    play(2);

    launch(BY_REGION + ", STREAM_ID" + SINCE_NOON);

    assertThat(
            world.logs().of(world.topics().requests()).stream()
                .map(Logs.Message::value)
                .filter(Broadcast.FORMAT::matches)
                .map(Broadcast.FORMAT::decode)
                .filter(Broadcast.SignedPlan.class::isInstance))
        .hasSize(4);
  }

  /** In the middle of a minute. */
  private void move(String stream, String region, int minute) {
    world.runUntil(minute(minute) + 30_000);
    host.host()
        .apply(world.now(), registry -> registry.setMetadata(stream, Map.of("region", region)));
    world.settle();
  }

  private void play(int minutes) {
    IntStream.range(0, minutes).forEach(minute -> report(minute, world.devices()));
  }

  /** As "minute:total", or with the reason in its place. */
  private List<String> totals(String region) {
    return world.rows("q").stream()
        .filter(row -> row.path("region").asText().equals(region))
        .map(row -> minuteOf(row) + ":" + row.path("total").asText(row.path("reason").asText()))
        .sorted()
        .toList();
  }

  private static int minuteOf(JsonNode row) {
    return Integer.parseInt(row.get("window_start").asText().substring(14, 16));
  }
}
