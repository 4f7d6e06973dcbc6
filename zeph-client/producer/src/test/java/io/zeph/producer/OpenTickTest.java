package io.zeph.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.release.ReleasedPayloadKeys;
import io.zeph.crypto.internal.stream.PayloadCipher;
import io.zeph.producer.internal.chain.Chain;
import io.zeph.producer.internal.chain.ChainState;
import io.zeph.producer.internal.chain.ClockLimits;
import io.zeph.producer.internal.outbox.Outbox;
import io.zeph.producer.internal.outbox.StreamKey;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.RawEvents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A producer that is killed inside a tick loses no reading that it has had time to save. */
@Timeout(60)
class OpenTickTest {
  private final Device device = new Device();
  private final TestStream stream = TestStream.with("maxEventsPerTick: 3");

  @TempDir Path state;
  @TempDir Path images;

  @Test
  void crashes_insideOneTick_countEachReadingOnceAndShowNone() throws IOException {
    Path first;
    try (ZephProducer producer = new Device().builder(state).open(stream.text())) {
      producer.send(Map.of("level", 777_001));
      first = imageOnceSaved(state, "first", 0);
      assertThat(producer.backlogBytes()).as("no record shows when there was a reading").isZero();
    }
    for (Path file : Device.files(first)) {
      assertThat(HexFormat.of().formatHex(Files.readAllBytes(file)))
          .doesNotContain(HexFormat.of().toHexDigits(777_001L));
    }
    Files.write(
        first.resolve("open-ticks"),
        new byte[] {0, 0, 0, 9, 1, 2, 3, 4, 5},
        StandardOpenOption.APPEND);
    Path second;
    try (ZephProducer producer = new Device().builder(first).open(stream.text())) {
      long before = Files.size(first.resolve("open-ticks"));
      producer.send(Map.of("level", 20));
      second = imageOnceSaved(first, "second", before);
    }

    try (ZephProducer producer = device.builder(second).open(stream.text())) {
      producer.send(Map.of("level", 300));
      assertThatThrownBy(() -> producer.send(Map.of("level", 1)))
          .isInstanceOf(ReadingRefusedException.class);
      device.atTick(10);
    }

    assertThat(device.sum(stream, 0, 10)).isEqualTo(stream.vector(777_001, 20, 300));
    assertThat(second.resolve("open-ticks")).doesNotExist();
  }

  @Test
  void crash_afterARecordHasTakenTheSavedReadings_countsThemOnce() throws IOException {
    Path image;
    try (ZephProducer producer = device.builder(state).open(stream.text())) {
      producer.send(Map.of("level", 1));
      imageOnceSaved(state, "saved", 0);
      producer.send(Map.of("level", 2));
      producer.flush().join();
      image = Device.copy(state, images.resolve("flushed"));
    }
    Device restarted = new Device();
    restarted.atTick(10);
    restarted.builder(image).open(stream.text()).close();

    assertThat(restarted.sum(stream, 0, 10)).isEqualTo(stream.vector(1, 2));
  }

  @Test
  void crash_inEventTime_refusesTheSavedReadingsIfTheyComeAgain() throws IOException {
    Instant start = Instant.ofEpochMilli(TestStream.START);
    Path image;
    try (ZephProducer producer = new Device().builder(state).eventTime().open(stream.text())) {
      producer.send(start.plusMillis(100), Map.of("level", 1));
      image = imageOnceSaved(state, "image", 0);
    }

    try (ZephProducer producer = device.builder(image).eventTime().open(stream.text())) {
      assertThatThrownBy(() -> producer.send(start.plusMillis(100), Map.of("level", 1)))
          .hasMessageContaining("saved before a crash");
      producer.send(start.plusMillis(101), Map.of("level", 2));
      producer.advanceTo(start.plusSeconds(10));
    }

    assertThat(device.sum(stream, 0, 10)).isEqualTo(stream.vector(1, 2));
  }

  @Test
  void restoredTick_knowsItsLatestReading_inWhateverOrderTheyCame() {
    try (Chain chain = start(stream)) {
      long time = chain.tickStartMillis();
      chain.add(stream.reading(1), time + 200, record -> {});
      chain.add(stream.reading(2), time + 100, record -> {});

      chain.restore(chain.save(record -> {}));

      assertThat(chain.hasRestored(time + 200)).isTrue();
      assertThat(chain.hasRestored(time + 201)).isFalse();
    }
  }

  @Test
  void restoredTick_leavesUnderANewNoncePrefix_withItsSingleReadings() {
    TestStream raw = stream.sending(List.of("level"), false);
    List<CipherRecord> first = afterACrash(raw, 5, 6);

    assertThat(first.get(0).linkSeal()).isNotNull();
    byte[] events =
        ReleasedPayloadKeys.of(
                TestStream.FIRST_TICK,
                TestStream.FIRST_TICK + 1,
                PayloadCipher.create(
                        raw.credentials().master(),
                        "meter",
                        RawEvents.treeDefinition(raw.schema().attributes().get(0)))
                    .cover(TestStream.FIRST_TICK, TestStream.FIRST_TICK + 1))
            .open(
                TestStream.FIRST_TICK,
                first.get(0).head().node().nonce(),
                first.get(0).payloads().get(0))
            .orElseThrow();
    assertThat(events).hasSize(2 * RawEvents.EVENT_BYTES);
  }

  @Test
  void crash_whenIdleIsPresent_looksTheSameWithAndWithoutReadings() {
    TestStream present = TestStream.with("idle: present");

    assertThat(outline(afterACrash(present))).isEqualTo(outline(afterACrash(present, 5)));
  }

  @Test
  void manySaves_keepTheFileSmall() throws IOException {
    StreamKey key = new StreamKey("zeph", "meter");
    ChainState chain;
    try (Chain started = start(stream)) {
      chain = started.state();
    }
    try (Outbox outbox = Outbox.open(state, 1_000)) {
      for (int i = 0; i < 12; i++) {
        Bytes sealed = Bytes.of(new byte[400_000 + i]);
        outbox.saveOpenTick(key, chain, sealed);
        await()
            .pollInterval(Duration.ofMillis(5))
            .until(
                () -> outbox.openTick(key) != null && outbox.openTick(key).sealed().equals(sealed));
      }
      assertThat(outbox.hasRoom()).isTrue();
    }

    assertThat(Files.size(state.resolve("open-ticks"))).isBetween(400_000L, 1_500_000L);
    try (Outbox outbox = Outbox.open(state, 1_000)) {
      assertThat(outbox.openTick(key).sealed().length()).isEqualTo(400_011);
    }
  }

  private static List<String> outline(List<CipherRecord> records) {
    return records.stream()
        .map(each -> each.head().node().sortKey() + " " + each.head().live())
        .toList();
  }

  /** The records of a device that saves its first tick, dies, and is back 30 ticks later. */
  private static List<CipherRecord> afterACrash(TestStream stream, long... levels) {
    List<byte[]> sent = new ArrayList<>();
    Bytes sealed;
    ChainState saved;
    try (Chain chain = start(stream)) {
      for (long level : levels) {
        chain.add(stream.reading(level), TestStream.START, sent::add);
      }
      sealed = chain.save(sent::add);
      saved = chain.state();
      assertThat(chain.save(sent::add)).as("nothing new to save").isNull();
    }
    try (Chain chain =
        Chain.resume(
            stream.schema(),
            stream.credentials(),
            ClockLimits.NONE,
            new SecureRandom(),
            saved,
            0)) {
      chain.restore(sealed);
      chain.skipTo(TestStream.START + 30 * TestStream.TICK, sent::add);
    }
    assertThat(stream.decrypt(sent, TestStream.FIRST_TICK, TestStream.FIRST_TICK + 30))
        .isEqualTo(stream.vector(levels));
    return stream.verified(sent);
  }

  private static Chain start(TestStream stream) {
    return Chain.start(
        stream.schema(),
        stream.credentials(),
        ClockLimits.NONE,
        new SecureRandom(),
        TestStream.FIRST_TICK);
  }

  /** What a process that died would leave behind, once its open ticks are longer than before. */
  private Path imageOnceSaved(Path folder, String name, long before) throws IOException {
    await().until(() -> folder.resolve("open-ticks").toFile().length() > before);
    return Device.copy(folder, images.resolve(name));
  }
}
