package io.zeph.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Outages of minutes, under default settings. After each, with nobody's help, every window must
 * have a released row that equals the plaintext of all streams.
 */
@TestMethodOrder(MethodOrderer.MethodName.class)
class OutagesDrill {
  /** Two minutes offline, less the grace period, make 45 late windows. */
  private static final int LATE_WINDOWS = 40;

  private static Rig rig;

  private long first;

  @BeforeAll
  static void deploy() throws IOException {
    rig = Rig.inTarget("outages", Workload.OUTAGES);
    rig.start(1, "", "");
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @BeforeEach
  void begin() {
    first = rig.awaitFullWindow();
  }

  @AfterEach
  void verify(TestInfo test) {
    rig.report(test.getDisplayName(), first);
    rig.verify();
  }

  @Test
  void controller_downForThreeMinutes_everyWindowWaitsAndCountsAllStreams() throws Exception {
    Jvm controller = rig.controllers.get(0);
    controller.kill();
    try {
      Thread.sleep(Duration.ofMinutes(3).toMillis());
    } finally {
      controller.start();
    }

    assertNothingLostOrWithheld();
  }

  @Test
  void devices_halfOfflineForTwoMinutes_rowsAreRevisedOrRecover() throws Exception {
    double dormantBefore = rig.metric("dormant_windows", Query.REVISED);
    Files.createFile(rig.offlineMarker(1));
    try {
      Thread.sleep(Duration.ofMinutes(2).toMillis());
      assertThat(rig.metric("dormant_windows", Query.REVISED)).isGreaterThan(LATE_WINDOWS);
    } finally {
      Files.delete(rig.offlineMarker(1));
    }

    long last = rig.awaitFullWindow();
    for (Query query : List.of(Query.REVISED, Query.STRICT, Query.BILLS)) {
      rig.awaitRows(query, first, last, Witness.Seen::isFull);
    }
    // Without EMIT CHANGES, the online half's row is final.
    rig.awaitRows(Query.PLAIN, first, last, Witness.Seen::isReleased);

    assertThat(rows(Query.REVISED))
        .allMatch(Witness.Seen::isReleased)
        .filteredOn(seen -> seen.contributors() == Workload.STREAMS / 2)
        .hasSizeGreaterThan(LATE_WINDOWS);
    for (Query query : List.of(Query.STRICT, Query.BILLS)) {
      assertThat(rows(query))
          .filteredOn(seen -> !seen.isReleased())
          .hasSizeGreaterThan(LATE_WINDOWS)
          .allMatch(seen -> seen.row().get("reason").asText().equals("records_missing"));
    }
    await()
        .atMost(Rig.TIMEOUT)
        .untilAsserted(
            () -> {
              assertThat(rig.metric("windows_revised_total", Query.REVISED))
                  .isGreaterThan(LATE_WINDOWS);
              assertThat(rig.metric("windows_recovered_total", Query.STRICT))
                  .isGreaterThan(LATE_WINDOWS);
              assertThat(rig.metric("dormant_windows", Query.REVISED))
                  .isBetween(0.0, dormantBefore);
              assertThat(rig.metric("last_released_seconds", Query.STRICT))
                  .isGreaterThan(last / 1e3);
            });
  }

  @Test
  void serverAndController_stoppedTogetherWithTheControllerBackLast_loseNothing() throws Exception {
    Jvm server = rig.servers.get(0);
    Jvm controller = rig.controllers.get(1);
    controller.stop();
    try {
      server.stop();
      Thread.sleep(Duration.ofSeconds(45).toMillis());
      server.start();
      await("the server to take up the windows that it missed")
          .atMost(Rig.TIMEOUT)
          .pollInterval(Duration.ofSeconds(1))
          .ignoreExceptions()
          .until(() -> rig.metric("open_windows", Query.PLAIN) > 20);
      // Longer than the grace period, and than the wait for a few missing controllers.
      Thread.sleep(Duration.ofSeconds(45).toMillis());
    } finally {
      controller.start();
    }

    assertNothingLostOrWithheld();
  }

  private void assertNothingLostOrWithheld() {
    long last = rig.awaitFullWindow();
    for (Query query : Query.values()) {
      rig.awaitRows(query, first, last, Witness.Seen::isFull);
      assertThat(rows(query)).allMatch(Witness.Seen::isFull);
    }
  }

  private List<Witness.Seen> rows(Query query) {
    return rig.witness(query).rowsFrom(first);
  }
}
