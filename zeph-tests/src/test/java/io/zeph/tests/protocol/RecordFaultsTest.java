package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.Enrolment;
import io.zeph.crypto.internal.Bytes;
import io.zeph.producer.internal.chain.ChainState;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Topics;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.Task;
import io.zeph.tests.world.World;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordFaultsTest extends Fleet {
  @Test
  void allProducersFallSilent_lastWindowEndsByItsDeadline() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(TOTALS);
    report(0, devices.subList(0, 3));
    world.runUntil(minute(1) + GRACE - 1);
    assertThat(outcomes()).isEmpty();

    world.runUntil(minute(1) + GRACE);
    assertThat(outcomes()).containsExactly("7/3");
    world.runUntil(minute(2) + GRACE);
    assertThat(outcomes()).containsExactly("7/3", "records_missing");
  }

  @Test
  void everyStreamAccountedFor_windowDoesNotWaitForItsGracePeriod() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(TOTALS);
    report(0, devices);

    assertThat(outcomes()).containsExactly("15/4");
  }

  @Test
  void recordInsideGraceCounts_recordAfterItOnlyRaisesACounter() {
    List<Device> devices = enrol(5, AT_LEAST_3);
    launch(TOTALS);
    report(0, devices.subList(0, 3));
    world.runUntil(minute(1) + GRACE - 1);
    report(0, devices.subList(3, 4));
    world.runUntil(minute(1) + GRACE + 1);
    assertThat(world.counted(ServerCounters.Event.RECORDS_LATE)).isEmpty();

    report(0, devices.subList(4, 5));
    assertThat(outcomes()).containsExactly("15/4");
    assertThat(world.counted(ServerCounters.Event.RECORDS_LATE).get("")).isPositive();
  }

  @Test
  void transformerBehindOnItsInput_deadlineWaitsForWhatWasSentInTime() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(TOTALS);
    world.tasks().forEach(Task::crash);
    report(0, devices);
    world.jumpTo(minute(1) + 50_000);
    for (Task task : world.tasks()) {
      task.start(world.now());
      task.tick(world.now());
      task.commit();
    }
    world.settle();

    assertThat(outcomes()).containsExactly("15/4");
  }

  @Test
  void everyReadingIsNull_avgIsNullAndCountIsZero() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(
        "CREATE STREAM q AS SELECT SUM(level) AS total, AVG(level) AS mean, COUNT(level) AS n"
            + MINUTES);
    world.runUntil(minute(1));
    for (Device device : devices) {
      device.read(minute(0), Map.of("steps", 2));
      device.advance(minute(1)).upload();
    }
    settle(0);

    assertThat(outcomes()).containsExactly("0/3");
    assertThat(world.rows("q").get(0).get("mean").isNull()).isTrue();
    assertThat(world.rows("q").get(0).get("n").asText()).isEqualTo("0");
  }

  @Test
  void minimumOfTenAndOneBrokenChain_withheld() {
    List<Device> devices = enrol(10, AT_LEAST_10);
    launch(TOTALS);
    fill(devices.get(9), 0);
    devices.get(9).outbox().remove(2);
    devices.get(9).upload();
    report(0, devices.subList(0, 9));
    report(1, devices);

    assertThat(outcomes()).containsExactly("records_missing", "1023/10");
  }

  @Test
  void clocksSay1970And2099_excludedAndCountedThenRecover() {
    List<Device> devices = enrol(5, AT_LEAST_3);
    launch(TOTALS);
    long[] wrong = {1000, Instant.parse("2099-01-01T00:00:00Z").toEpochMilli()};
    for (int i = 0; i < wrong.length; i++) {
      devices.get(3 + i).read(wrong[i], Map.of("level", 500));
      devices.get(3 + i).advance(wrong[i] + MINUTE).upload();
    }
    report(0, devices.subList(0, 3));
    world.runUntil(minute(1) + GRACE);
    assertThat(outcomes()).containsExactly("7/3");
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED)).containsKey("from_the_future");
    assertThat(world.counted(ServerCounters.Event.RECORDS_LATE)).isNotEmpty();

    devices.forEach(device -> device.advance(minute(1) + GRACE));
    report(1, devices);
    assertThat(outcomes()).containsExactly("7/3", "31/5");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void recordsDuplicatedAndReordered_sameResult(long seed) {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(TOTALS);
    world.runUntil(minute(1));
    Random random = new Random(seed);
    for (Device device : devices) {
      for (long time = minute(0); time < minute(1); time += 5000) {
        device.read(time, Map.of("level", 7));
        device.flush();
      }
      List<byte[]> records = device.advance(minute(1)).outbox();
      records.addAll(List.copyOf(records));
      Collections.shuffle(records, random);
      device.upload();
    }
    settle(0);

    assertThat(outcomes()).containsExactly(3 * 12 * 7 + "/3");
    assertThat(world.counted(ServerCounters.Event.RECORDS_DUPLICATE)).isNotEmpty();
  }

  @Test
  void lostRecordNewChainOrOnlyGaps_eachStreamExcludedAndNotCounted() {
    List<Device> devices = enrol(6, AT_LEAST_3);
    launch(TOTALS);
    Device lossy = devices.get(3);
    fill(lossy, 0);
    lossy.outbox().remove(0);
    Device amnesiac = devices.get(4);
    amnesiac.read(minute(0), Map.of("level", 100));
    amnesiac.advance(minute(0) + 20_000).startNewChain(minute(0) + 20_000);
    fill(amnesiac, 0);
    devices.get(5).advance(minute(1));
    devices.forEach(Device::upload);
    report(0, devices.subList(0, 3));
    report(1, devices);

    assertThat(outcomes()).containsExactly("7/3", "63/6");
  }

  @Test
  void restoredProducerSendsGapsOverSentData_forkExcludesTheStream() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(TOTALS);
    Device restored = devices.get(3);
    restored.read(minute(0), Map.of("level", 100));
    ChainState backup = restored.advance(minute(0) + 10_000).chain().state();
    restored.read(minute(0) + 10_000, Map.of("level", 200));
    restored.advance(minute(0) + 20_000).resume(backup);
    report(0, devices);
    settle(0);

    assertThat(outcomes()).containsExactly("7/3");
    assertThat(world.counted(ServerCounters.Event.STREAMS_EXCLUDED)).containsKey("forked");
  }

  @Test
  void producerRestartsInsideAWindow_itsLinkJoinsTheChain() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(TOTALS);
    Device restarted = devices.get(0);
    restarted.read(minute(0), Map.of("level", 100));
    restarted.resume(restarted.flush().chain().state());
    report(0, devices);

    assertThat(outcomes()).containsExactly("107/3");
  }

  @Test
  void firstAndLastReadingInsideAWindow_ownerContributesToThatWindowAlone() {
    List<Device> devices = enrol(4, AT_LEAST_3);
    launch(TOTALS);
    for (int minute = 0; minute < 3; minute++) {
      report(minute, minute == 1 ? devices : devices.subList(0, 3));
      devices.get(3).advance(minute(minute + 1)).upload();
    }
    settle(2);

    assertThat(outcomes()).containsExactly("7/3", "15/4", "7/3");
  }

  @Test
  void everyByteOfARecordChanged_rejectedAndTheHonestStreamCounts() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(TOTALS);
    fill(devices.get(0), 0);
    byte[] honest = devices.get(0).outbox().get(2);
    for (int i = 0; i < honest.length; i++) {
      byte[] forged = honest.clone();
      forged[i] ^= 1;
      world.logs().append(world.topics().records(), "s0", forged);
    }
    devices.get(0).upload();
    report(0, devices.subList(1, 3));

    assertThat(outcomes()).containsExactly("7/3");
    assertThat(world.total(ServerCounters.Event.RECORDS_REJECTED)).isEqualTo(honest.length);
  }

  @Test
  void everyMessageOfARoundMutatedOrCut_setAsideAndNextWindowIsRight() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(TOTALS);
    report(0, devices);
    Random random = new Random(7);
    int sent = 0;
    Topics topics = world.topics();
    for (String topic : List.of(topics.records(), topics.replies(), topics.commands())) {
      for (Logs.Message message : world.logs().of(topic)) {
        byte[] flipped = message.value().clone();
        flipped[random.nextInt(flipped.length)] ^= (byte) (1 << random.nextInt(8));
        byte[] cut = Arrays.copyOf(message.value(), random.nextInt(flipped.length));
        for (byte[] bad : List.of(flipped, cut)) {
          world.logs().append(new Logs.Message(topic, message.partition(), message.key(), bad));
          sent++;
        }
      }
    }
    report(1, devices);

    assertThat(outcomes()).containsExactly("7/3", "7/3");
    assertThat(world.total(ServerCounters.Event.RECORDS_REJECTED)).isEqualTo(sent);
  }

  @Test
  void anotherOwnerClaimsAStream_rejectedAndTheHonestStreamCounts() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    world.enrol(world.addController(), List.of(Enrolment.of("intruder", "s0", "Sensor")));
    launch(TOTALS);
    report(0, devices);

    assertThat(outcomes()).containsExactly("7/3");
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED))
        .containsOnlyKeys("stream_taken");
  }

  @Test
  void ownerFromAnotherIssuer_neverEntersTheCatalog() {
    try (World other = new World(2, SCHEMA, START)) {
      other.enrol(other.addController(), List.of(other.enrolment("s0", AT_LEAST_3)));
      other.logs().of(other.topics().records()).forEach(world.logs()::append);
    }
    world.settle();

    assertThat(world.catalog().streamCount()).isZero();
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED))
        .containsOnlyKeys("untrusted_certificate");
  }

  @Test
  void noTopicAndNoStoreHoldsAReading() {
    List<Device> devices = enrol(3, AT_LEAST_3);
    launch(TOTALS);
    long reading = 0x0B_A5_E1;
    world.runUntil(minute(1));
    for (Device device : devices) {
      device.read(minute(0), Map.of("level", device.id().equals("s0") ? reading : 5));
      device.advance(minute(1)).upload();
    }
    world.settle();
    List<byte[]> seen = new ArrayList<>();
    world.logs().all().forEach(message -> seen.add(message.value()));
    for (Task task : world.tasks()) {
      seen.addAll(task.state().entries().values());
      seen.addAll(task.records().entries().values());
    }

    assertThat(outcomes()).containsExactly(reading + 10 + "/3");
    assertThat(seen.stream().map(HexFormat.of()::formatHex))
        .noneMatch(hex -> hex.contains("000ba5e1") || hex.contains("e1a50b00"))
        .noneMatch(hex -> hex.contains(Bytes.utf8(Long.toString(reading)).hex()));
  }
}
