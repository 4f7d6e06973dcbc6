package io.zeph.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.Format;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class DurabilityTest {
  private final Device device = new Device();
  private final TestStream stream = TestStream.plain();
  @TempDir Path state;
  @TempDir Path copies;

  @Test
  void crash_theMomentARecordLeaves_findsItsStateOnDisk() {
    CompletableFuture<Path> crashed = new CompletableFuture<>();
    List<byte[]> sent = new CopyOnWriteArrayList<>();
    Transport witness =
        (deployment, id, record) -> {
          sent.add(record);
          crashed.complete(copyOfState("crashed"));
          return crashed;
        };
    try (ZephProducer producer = device.builder(state).transport(witness).open(stream.text())) {
      producer.send(Map.of("level", 1));
    }
    device.atTick(10);
    device.builder(crashed.join()).open(stream.text()).close();

    assertThat(device.arrived().get(0)).isEqualTo(sent.get(0));
    assertThat(device.sum(stream, 0, 10)).isEqualTo(stream.vector(1));
  }

  @Test
  void crash_tearsTheLastEntryAnywhere_continuesFromTheOneBefore() throws IOException {
    device.online.set(false);
    Path image;
    long whole;
    try (ZephProducer producer = offline().open(stream.text())) {
      producer.send(Map.of("level", 1));
      assertThat(producer.flush()).isNotDone();
      whole = producer.backlogBytes();
      producer.send(Map.of("level", 2));
      assertThat(producer.flush()).isNotDone();
      image = copyOfState("image");
    }
    Path journal = Device.files(image).get(1);
    byte[] bytes = Files.readAllBytes(journal);
    for (int cut = (int) whole; cut < bytes.length - 16; cut += 7) {
      Path torn = Files.createDirectory(copies.resolve("torn" + cut));
      Files.copy(image.resolve("checkpoint"), torn.resolve("checkpoint"));
      // A file system may keep the new length, and lose the bytes.
      int length = cut % 2 == 0 ? cut : bytes.length;
      Files.write(
          torn.resolve(journal.getFileName()), Arrays.copyOf(Arrays.copyOf(bytes, cut), length));
      Device restarted = new Device();
      restarted.atTick(10);
      restarted.builder(torn).open(stream.text()).close();

      assertThat(restarted.sum(stream, 0, 10)).as("cut at %d", cut).isEqualTo(stream.vector(1));
    }
  }

  @Test
  void send_transportFails_retriesTheSameBytesAndSaysWhy() {
    device.online.set(false);
    try (ZephProducer producer = device.builder(state).open(stream.text())) {
      producer.send(Map.of("level", 1));
      CompletableFuture<Void> delivery = producer.flush();
      await().until(() -> device.attempts.size() >= 2);
      assertThat(producer.failure().orElseThrow()).hasMessageContaining("no network");
      device.online.set(true);
      delivery.join();

      assertThat(producer.failure()).isEmpty();
      assertThat(device.attempts.stream().map(Bytes::of).distinct()).hasSize(1);
    }
  }

  @Test
  void send_outboxFull_refusesNewReadingsAndDeliversAllThatItAccepted() {
    device.online.set(false);
    List<Long> accepted = new ArrayList<>();
    try (ZephProducer producer = device.builder(state).outboxBytes(2_000).open(stream.text())) {
      Reading reading = producer.newReading();
      for (long tick = 0; tick < 100; tick++) {
        device.atTick(tick);
        reading.setLong(0, tick);
        if (producer.add(reading).isAccepted()) {
          accepted.add(tick);
        }
      }
      assertThatThrownBy(() -> producer.send(Map.of("level", 1)))
          .hasMessageContaining("outbox is full");
      assertThat(producer.backlogBytes()).isBetween(2_000L, 3_000L);
      device.online.set(true);
      producer.flush().join();
      device.atTick(110);
      await().until(() -> producer.flush().isDone());
    }

    assertThat(accepted).hasSizeBetween(5, 15);
    assertThat(device.sum(stream, 0, 100))
        .isEqualTo(stream.vector(accepted.stream().mapToLong(x -> x).toArray()));
  }

  @Test
  void send_maxBlock_waitsForRoomAndTheJournalStaysSmall() throws IOException {
    try (ZephProducer producer =
        device
            .builder(state)
            .outboxBytes(1_000)
            .maxBlock(Duration.ofMinutes(1))
            .open(stream.text())) {
      for (long tick = 0; tick < 100; tick++) {
        producer.send(Map.of("level", tick));
        device.atTick(tick + 1);
      }
      producer.flush().join();
    }
    assertThat(Device.files(state).stream().mapToLong(file -> file.toFile().length()).sum())
        .isLessThan(3_000);
    int delivered = device.arrived().size();
    device.atTick(110);
    device.builder(state).open(stream.text()).close();

    assertThat(device.arrived().size() - delivered).as("gaps, and no resends").isBetween(1, 2);
    assertThat(device.sum(stream, 0, 110))
        .isEqualTo(stream.vector(LongStream.range(0, 100).toArray()));
  }

  @Test
  void close_whileOffline_failsTheReceiptAndTheNextStartDelivers() {
    device.online.set(false);
    Receipt receipt;
    try (ZephProducer producer = offline().open(stream.text())) {
      receipt = producer.send(Map.of("level", 6));
    }
    assertThatThrownBy(receipt.delivered()::join).hasMessageContaining("closed before delivery");
    device.online.set(true);
    device.atTick(30);
    device.builder(state).open(stream.text()).close();

    assertThat(device.sum(stream, 0, 30)).isEqualTo(stream.vector(6));
  }

  @Test
  void flush_diskFails_sendsNothingAndRefusesReadingsUntilItWorks() throws IOException {
    try (ZephProducer producer = device.builder(state).open(stream.text())) {
      Path obstacle = Files.createDirectory(state.resolve("journal-" + "0".repeat(18)));
      Receipt receipt = producer.send(Map.of("level", 1));
      assertThatThrownBy(producer::flush)
          .hasMessageContaining("cannot write to the state directory");
      assertThatThrownBy(() -> producer.send(Map.of("level", 2)))
          .isInstanceOf(ReadingRefusedException.class)
          .hasMessageContaining(state.getFileName().toString());
      assertThat(device.attempts).isEmpty();
      Files.delete(obstacle);
      receipt.delivered().join();
      await().until(() -> producer.failure().isEmpty());
      device.atTick(1);
    }

    assertThat(device.sum(stream, 0, 1)).isEqualTo(stream.vector(1));
  }

  @Test
  void open_directoryInUse_throws() {
    ProducerGroup holder = device.builder(state).openGroup();
    assertThatThrownBy(() -> device.builder(state).openGroup())
        .hasMessageContaining("in use by another producer");
    holder.close();
    device.builder(state).openGroup().close();
  }

  @Test
  void open_checkpointDamagedOrNewer_refusedByName() throws IOException {
    device.builder(state).openGroup().close();
    byte[] bytes = Files.readAllBytes(state.resolve("checkpoint"));
    bytes[9] = Format.NEWEST_VERSION + 1;
    Files.write(state.resolve("checkpoint"), bytes);
    assertThatThrownBy(() -> device.builder(state).openGroup())
        .hasMessageContaining("checkpoint is damaged");

    CRC32C checksum = new CRC32C();
    checksum.update(bytes, 8, bytes.length - 8);
    ByteBuffer.wrap(bytes).putInt(4, (int) checksum.getValue());
    Files.write(state.resolve("checkpoint"), bytes);
    assertThatThrownBy(() -> device.builder(state).openGroup())
        .hasMessageContaining(
            "producer state directory has format version " + (Format.NEWEST_VERSION + 1));
  }

  private ProducerBuilder offline() {
    return device.builder(state).closeTimeout(Duration.ZERO);
  }

  /** What a process that died now would leave behind. */
  private Path copyOfState(String name) throws IOException {
    return Device.copy(state, copies.resolve(name));
  }
}
