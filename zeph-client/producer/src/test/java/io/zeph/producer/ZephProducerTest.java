package io.zeph.producer;

import static io.zeph.producer.TestStream.FIRST_TICK;
import static io.zeph.producer.TestStream.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ZephProducerTest {
  private final Device device = new Device();
  private final TestStream stream = TestStream.plain();
  @TempDir Path state;

  @Test
  void send_clockPassesTheTick_closesItByItselfAndCompletesTheReceipt() {
    try (ZephProducer producer = open()) {
      Receipt receipt = producer.send(Map.of("level", 5));
      producer.send(Map.of("level", "-8"));
      assertThat(receipt.delivered()).isNotDone();
      device.atTick(1);
      receipt.delivered().join();

      assertThat(device.sum(stream, 0, 1)).isEqualTo(stream.vector(5, -8));
    }
  }

  @Test
  void send_outOfRangeOrNaN_rejectedOrClampedAndCallerIsTold() {
    try (ZephProducer producer = open()) {
      assertThatThrownBy(() -> producer.send(Map.of("level", 7_777_777_777L)))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("level is outside its range")
          .hasMessageNotContaining("7777");
      assertThatThrownBy(() -> producer.send(Map.of("level", 1, "kwh", Double.NaN)))
          .hasMessage("kwh is not a number");
      assertThat(producer.send(Map.of("level", 1, "kwh", 99.5)).clamped()).containsExactly("kwh");

      Reading reading = producer.newReading();
      reading.setLong(reading.indexOf("level"), 2);
      reading.setDouble(reading.indexOf("kwh"), -1);
      assertThat(List.of(reading.isClamped(0), reading.isClamped(1))).containsExactly(false, true);
      assertThat(producer.add(reading)).isEqualTo(Outcome.CLAMPED);
      assertThatThrownBy(() -> reading.setLong(0, Long.MAX_VALUE))
          .isInstanceOf(InvalidInputException.class);
      assertThatThrownBy(() -> producer.add(reading)).hasMessageContaining("level has no value");
      device.atTick(1);
    }

    assertThat(device.sum(stream, 0, 1))
        .isEqualTo(
            stream.vector(List.of(Map.of("level", 1, "kwh", 20), Map.of("level", 2, "kwh", 0))));
  }

  @Test
  void send_unknownOrNestedField_refusedAndNoFileOrRecordHoldsAReading() throws IOException {
    long level = 987_654_321;
    TestStream raw = stream.sending(List.of("level"), false);
    try (ZephProducer producer = device.builder(state).open(raw.text())) {
      for (Map<String, ?> bad :
          List.of(Map.of("level", 1, "pulse", level), Map.of("level", Map.of("value", level)))) {
        assertThatThrownBy(() -> producer.send(bad))
            .isInstanceOf(InvalidInputException.class)
            .hasMessageNotContaining("" + level);
      }
      producer.send(Map.of("level", level));
      device.atTick(1);
    }

    assertThat(device.sum(raw, 0, 1)).isEqualTo(raw.vector(level));
    List<byte[]> stored = new ArrayList<>(device.arrived());
    for (Path file : Device.files(state)) {
      stored.add(Files.readAllBytes(file));
    }
    HexFormat hex = HexFormat.of();
    assertThat(stored.stream().map(hex::formatHex).collect(Collectors.joining()))
        .doesNotContain(
            hex.toHexDigits(level),
            hex.toHexDigits(Long.reverseBytes(level)),
            Bytes.utf8("" + level).hex(),
            hex.formatHex(raw.credentials().master().expose()));
  }

  @Test
  void send_clockNotYetSet_refusedUntilItIs() {
    TestStream enrolled = stream.inEpoch(0, FIRST_TICK);
    device.now.set(0);
    try (ZephProducer producer = device.builder(state).open(enrolled.text())) {
      assertRefused(() -> producer.send(Map.of("level", 1)), Outcome.OUTSIDE_CREDENTIALS);
      device.atTick(4);
      producer.send(Map.of("level", 2));
      device.atTick(10);
    }

    assertThat(device.sum(enrolled, 0, 10)).isEqualTo(stream.vector(2));
  }

  @Test
  void send_restartInsideTick_capStillHolds() {
    TestStream capped = TestStream.with("maxEventsPerTick: 1");
    try (ZephProducer producer = device.builder(state).open(capped.text())) {
      producer.send(Map.of("level", 1));
    }
    try (ZephProducer producer = device.builder(state).open(capped.text())) {
      assertRefused(() -> producer.send(Map.of("level", 2)), Outcome.TICK_FULL);
      device.atTick(1);
    }

    assertThat(device.sum(capped, 0, 1)).isEqualTo(stream.vector(1));
  }

  @Test
  void send_avroRecord_readsEnumsDecimalsAndNulls() {
    org.apache.avro.Schema avro =
        new org.apache.avro.Schema.Parser()
            .parse(
                """
                {"type": "record", "name": "R", "fields": [
                  {"name": "level", "type": "int"},
                  {"name": "kwh", "default": null, "type": ["null",
                    {"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 2}]},
                  {"name": "mode", "type": {"type": "enum", "name": "M", "symbols": ["busy"]}}]}
                """);
    GenericRecord record =
        new GenericRecordBuilder(avro)
            .set("level", 3)
            .set("mode", new GenericData.EnumSymbol(avro.getField("mode").schema(), "busy"))
            .build();
    try (ZephProducer producer = open()) {
      producer.send(record);
      record.put("kwh", ByteBuffer.wrap(new byte[] {125}));
      producer.send(record);
      device.atTick(1);
    }

    assertThat(device.sum(stream, 0, 1))
        .isEqualTo(
            stream.vector(
                List.of(
                    Map.of("level", 3, "mode", "busy"),
                    Map.of("level", 3, "mode", "busy", "kwh", 1.25))));
  }

  @Test
  void add_hotLoop_allocatesNothing() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (ZephProducer producer =
        ZephProducer.builder(state)
            .clock(Clock.fixed(Instant.ofEpochMilli(START), ZoneOffset.UTC))
            .transport((deployment, id, record) -> CompletableFuture.completedFuture(null))
            .open(stream.text())) {
      Reading reading = producer.newReading();
      long allocated = 0;
      for (int round = 0; round < 2; round++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 4_000; i++) {
          reading.setLong(0, i);
          reading.setDouble(1, i / 1000.0);
          reading.setEncoded(2, i % 2);
          producer.add(reading);
        }
        allocated = threads.getCurrentThreadAllocatedBytes() - before;
      }

      assertThat(producer.add(reading)).isEqualTo(Outcome.ACCEPTED);
      assertThat(allocated).as("less than a byte per reading").isLessThan(4_000);
    }
  }

  @Test
  void send_manyThreadsWhileTicksClose_countsEveryReadingOnce() {
    try (ZephProducer producer = open()) {
      CompletableFuture.allOf(
              IntStream.range(0, 4)
                  .mapToObj(
                      thread ->
                          CompletableFuture.runAsync(
                              () -> {
                                for (int i = 0; i < 2_000; i++) {
                                  device.now.addAndGet(10);
                                  producer.send(Map.of("level", 3));
                                }
                              },
                              work -> new Thread(work).start()))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
      device.atTick(90);
    }

    assertThat(device.sum(stream, 0, 90))
        .isEqualTo(stream.vector(LongStream.generate(() -> 3).limit(8_000).toArray()));
  }

  @Test
  void flushEvery_tickStaysOpen_deliversItsReadings() {
    try (ZephProducer producer =
        device.builder(state).flushEvery(Duration.ofMillis(1)).open(stream.text())) {
      producer.send(Map.of("level", 1)).delivered().join();

      assertThat(stream.verified(device.arrived()))
          .singleElement()
          .matches(r -> r.head().node().inner());
    }
  }

  @Test
  void send_eventTime_takesPastReadingsInOrderOnly() {
    device.atTick(1_000_000);
    Instant start = Instant.ofEpochMilli(START);
    try (ZephProducer producer = device.builder(state).eventTime().open(stream.text())) {
      producer.advanceTo(start);
      producer.send(start.plusSeconds(25), Map.of("level", 4));
      assertRefused(() -> producer.send(start.plusSeconds(24), Map.of("level", 5)), Outcome.LATE);
      assertRefused(() -> producer.send(Instant.MAX, Map.of("level", 6)), Outcome.FUTURE);
      assertRefused(
          () -> producer.send(Instant.MIN, Map.of("level", 7)), Outcome.OUTSIDE_CREDENTIALS);
      assertThatThrownBy(() -> producer.send(Map.of("level", 8)))
          .isInstanceOf(IllegalStateException.class);
      producer.advanceTo(start.plusSeconds(60));
    }

    assertThat(device.sum(stream, 0, 60)).isEqualTo(stream.vector(4));
  }

  @Test
  void group_thousandsOfStreams_shareThreeThreadsAndEachSumIsRight() {
    List<TestStream> streams =
        IntStream.range(0, 2_000).mapToObj(i -> stream.named("s" + i)).toList();
    try (ProducerGroup group = device.builder(state).openGroup()) {
      for (int i = 0; i < streams.size(); i++) {
        group.open(streams.get(i).text()).send(Map.of("level", i));
      }
      device.atTick(1);
      group.flush().join();

      assertThat(Thread.getAllStackTraces().keySet())
          .filteredOn(thread -> thread.getName().startsWith("zeph-producer"))
          .hasSize(3);
    }

    assertThat(device.arrived()).hasSize(streams.size());
    for (byte[] record : device.arrived()) {
      int i = Integer.parseInt(KafkaGateway.streamOf(record).substring(1));
      assertThat(streams.get(i).decrypt(List.of(record), FIRST_TICK, FIRST_TICK + 1))
          .isEqualTo(stream.vector(i));
    }
  }

  @Test
  void group_streamOpenedTwice_refusedUntilClosedAndThenContinues() {
    try (ProducerGroup group = device.builder(state).openGroup()) {
      ZephProducer first = group.open(stream.text());
      first.send(Map.of("level", 1));
      assertThatThrownBy(() -> group.open(stream.text()))
          .hasMessage("stream meter is open already");
      first.close();
      assertThatThrownBy(() -> first.send(Map.of("level", 2))).hasMessageContaining("is closed");
      group.open(stream.text()).send(Map.of("level", 3));
      device.atTick(1);
    }

    assertThat(device.sum(stream, 0, 1)).isEqualTo(stream.vector(1, 3));
  }

  @Test
  void open_credentialsThatWereReplaced_throws() {
    try (ZephProducer producer = device.builder(state).open(stream.inEpoch(1, 0).text())) {
      producer.send(Map.of("level", 1));
    }

    assertThatThrownBy(this::open)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("replaced");
  }

  @Test
  void open_kafkaPropertyIsWrong_throwsWithoutQuotingAPassword() {
    ProducerBuilder builder = ZephProducer.builder(state).bootstrapServers("broker-without-port");
    assertThatThrownBy(() -> builder.open(stream.text()))
        .hasMessageContaining("broker-without-port");
    assertThatThrownBy(() -> builder.kafkaProperty("linger.ms", "soon").open(stream.text()))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("linger.ms");
    assertThatThrownBy(
            () -> builder.kafkaProperty("partitioner.ignore.keys", true).open(stream.text()))
        .hasMessageContaining("partitioner.ignore.keys must be false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "1"})
  void open_acksThatCouldLoseARecord_isRefused(String acks) {
    Map<String, String> kafka = Map.of("bootstrap.servers", "broker-without-port", "acks", acks);

    assertThatThrownBy(
            () ->
                ZephProducer.builder(state)
                    .kafkaProperties(kafka)
                    .startOffline()
                    .open(stream.text()))
        .hasMessageContaining("acks must be all");
    assertThatThrownBy(() -> KafkaGateway.open("zeph", kafka))
        .hasMessageContaining("acks must be all");
  }

  @Test
  void streamOf_plainReading_throws() {
    byte[] plain = "{\"level\": 987654321, \"kwh\": 1.5}".getBytes(StandardCharsets.UTF_8);

    assertThatThrownBy(() -> KafkaGateway.streamOf(plain))
        .isInstanceOf(InvalidInputException.class)
        .hasMessage("not a Zeph record");
  }

  private ZephProducer open() {
    return device.builder(state).open(stream.text());
  }

  private static void assertRefused(Runnable call, Outcome outcome) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(
            ReadingRefusedException.class,
            refusal -> assertThat(refusal.outcome()).isEqualTo(outcome));
  }
}
