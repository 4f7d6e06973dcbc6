package io.zeph.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zeph.server.internal.kafka.ServerClients;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Faults on one running deployment, one at a time. After each, all streams must count again, every
 * window must have one released row, and that row must match the plaintext.
 */
@TestMethodOrder(MethodOrderer.MethodName.class)
class FaultsDrill {
  private static final long SEED = Long.getLong("zeph.seed", 1);

  private static final int QUOTA = 256 << 10;

  private static Rig rig;
  private static Flooder flooder;

  private Random random;
  private long first;
  private long began;

  @BeforeAll
  static void deploy() throws IOException {
    rig = Rig.inTarget("faults", Workload.FAULTS);
    rig.start(3, "  " + System.getProperty("zeph.streamsProperty", ""), "");
    flooder = new Flooder(rig);
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @BeforeEach
  void begin(TestInfo test) {
    random = new Random(SEED + test.getDisplayName().hashCode());
    assertThat(rig.processes().filter(jvm -> !jvm.isAlive()).map(Jvm::name))
        .as("processes that are down")
        .containsExactly("server-1");
    first = rig.awaitFullWindow();
    began = System.currentTimeMillis();
  }

  @AfterEach
  void recoverAndVerify(TestInfo test) {
    awaitRows(Witness.Seen::isReleased);
    rig.report(test.getDisplayName(), first);
    rig.verify();
  }

  @Test
  void transformer_killedAndRestarted_losesNothing() throws InterruptedException {
    for (int i = 0; i < 2; i++) {
      killSoon(server(0));
      restartTimed(server(0), "kill -9");
    }
    assertNothingLost();
  }

  @Test
  void transformer_stateDirectoryWiped_restoresFromKafka() throws Exception {
    killSoon(server(0));
    Utils.delete(rig.folder.resolve(server(0).name()).toFile());
    restartTimed(server(0), "a wiped state directory");
    assertNothingLost();
  }

  @Test
  void transformer_joinedByAnotherThatIsKilled_tasksMoveBothWays() throws Exception {
    server(1).start();
    try (Admin admin = Admin.create(rig.kafka())) {
      String group = ServerClients.applicationId(rig.topics().deployment());
      await("both servers to have tasks")
          .atMost(Rig.TIMEOUT)
          .pollInterval(Duration.ofMillis(500))
          .until(
              () ->
                  admin
                          .describeConsumerGroups(List.of(group))
                          .all()
                          .get()
                          .get(group)
                          .members()
                          .stream()
                          .filter(member -> !member.assignment().topicPartitions().isEmpty())
                          .count()
                      == 2);
      rig.awaitFullWindow();
    } finally {
      killSoon(server(1));
    }
    assertNothingLost();
  }

  /** The stores write to memory first, so it takes a flood for the full disk to show. */
  @Test
  void transformer_diskFull_stopsWithTheCauseAndResumes() {
    server(0).fillDisk();
    long giveUp = began + Rig.TIMEOUT.toMillis();
    flooder.floodWhile("free", () -> server(0).isAlive() && System.currentTimeMillis() < giveUp);
    assertThat(server(0).isAlive()).as("the server runs on with a full disk").isFalse();
    server(0).kill();
    restartTimed(server(0), "a full disk");
    assertThat(server(0).log()).contains("the transformer has stopped", "File too large");
    assertNothingLost();
  }

  @Test
  void controllers_killedAtRandom_loseNothing() throws InterruptedException {
    for (int round = 0; round < 2; round++) {
      killAndRestartInAnyOrder(rig.controllers);
    }
    assertNothingLost();
  }

  /** One host's meters go on, so that each window has enough readings. */
  @Test
  void controllersAndProducers_killedAtRandom_rowsStayRight() throws InterruptedException {
    for (Jvm meters : rig.meters) {
      killAndRestartInAnyOrder(List.of(meters, rig.controllers.get(0), rig.controllers.get(1)));
    }
  }

  @Test
  void controller_diskFull_windowsWaitAndNothingIsLost() throws InterruptedException {
    Jvm controller = rig.controllers.get(0);
    pause();
    controller.fillDisk();
    long filled = System.currentTimeMillis();
    try {
      // Well past the wait for a few missing controllers.
      Thread.sleep(8 * Workload.WINDOW_MILLIS);
      assertThat(rowsFrom(filled)).isEmpty();
    } finally {
      controller.freeDisk();
    }
    assertNothingLost();
  }

  @Test
  void producer_diskFull_recoversWithoutARestart() throws InterruptedException {
    Jvm meters = rig.meters.get(1);
    pause();
    meters.fillDisk();
    try {
      await("a window without its streams")
          .atMost(Rig.TIMEOUT)
          .until(() -> rowsFrom(began).stream().anyMatch(seen -> !seen.isFull()));
    } finally {
      meters.freeDisk();
    }
  }

  @Test
  void producer_stateDirectoryWiped_countsAgainOnANewChain() throws Exception {
    Jvm meters = rig.meters.get(0);
    killSoon(meters);
    Utils.delete(rig.folder.resolve(meters.name()).toFile());
    meters.start();
  }

  /** An endless backlog is a flood that the transformer must accept, so the brokers slow it. */
  @Test
  void producer_floodsUnderAQuota_othersWindowsStayWhole() throws Exception {
    try (Admin admin = Admin.create(rig.kafka())) {
      ClientQuotaEntity client =
          new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, "throttled"));
      admin
          .alterClientQuotas(
              List.of(
                  new ClientQuotaAlteration(
                      client,
                      List.of(new ClientQuotaAlteration.Op("producer_byte_rate", (double) QUOTA)))))
          .all()
          .get();
    }
    Flooder.Flood flood =
        flooder.floodWhile(
            "throttled", () -> System.currentTimeMillis() < began + 8 * Workload.WINDOW_MILLIS);
    assertThat(flood.refused()).as("times that the quota has filled the outbox").isPositive();
    System.out.println(flood);
    assertNothingLost();
  }

  /** Last, since the broker stays down. */
  @Test
  void withOneOfThreeBrokersKilled_resultsGoOn() throws InterruptedException {
    killSoon(rig.brokers.get(random.nextInt(rig.brokers.size())));
  }

  private static Jvm server(int number) {
    return rig.servers.get(number);
  }

  private static List<Witness.Seen> rowsFrom(long millis) {
    return rig.witness(Query.PLAIN).rowsFrom(millis);
  }

  /** Half of the pauses end just behind a window, while its messages are under way. */
  private void pause() throws InterruptedException {
    long untilBorder = Workload.WINDOW_MILLIS - System.currentTimeMillis() % Workload.WINDOW_MILLIS;
    Thread.sleep(
        random.nextBoolean()
            ? untilBorder + random.nextInt(400)
            : random.nextLong(Workload.WINDOW_MILLIS));
  }

  private void killSoon(Jvm victim) throws InterruptedException {
    pause();
    victim.kill();
  }

  private void killAndRestartInAnyOrder(List<Jvm> processes) throws InterruptedException {
    List<Jvm> victims = new ArrayList<>(processes);
    Collections.shuffle(victims, random);
    for (Jvm victim : victims) {
      killSoon(victim);
      victim.start();
    }
    rig.awaitFullWindow();
  }

  /**
   * Counts only a window that ends after the restart, which no earlier process can have written.
   */
  private static void restartTimed(Jvm server, String fault) {
    long restarted = System.currentTimeMillis();
    server.start();
    rig.awaitFullWindow();
    long resumed = rowsFrom(restarted - Workload.WINDOW_MILLIS).get(0).at();
    System.out.printf(
        "After %s, results resumed %.1f s after the restart%n", fault, (resumed - restarted) / 1e3);
  }

  private void assertNothingLost() {
    awaitRows(Witness.Seen::isReleased);
    assertThat(rowsFrom(first)).allMatch(Witness.Seen::isFull);
  }

  private void awaitRows(Predicate<Witness.Seen> test) {
    rig.awaitRows(Query.PLAIN, first, rig.awaitFullWindow(), test);
  }
}
