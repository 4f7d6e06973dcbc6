package io.zeph.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.proof.Commitments;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.SensorBatch;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.message.SignedHeader;
import io.zeph.shared.internal.proved.BatchCipher;
import io.zeph.shared.internal.text.KeyText;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A batch is four ticks of a second. Batches are written as "first tick: values", with - for none.
 */
@Timeout(60)
class SensorTest {
  private static final String YAML =
      """
      name: Meter
      tick: 1s
      maxEventsPerTick: 1
      sensorBatch: 4s
      streamAttributes:
        - {name: other, type: boolean, optional: true}
        - {name: wh, type: integer, min: 0, max: 1000000, optional: true}
      functions: [{name: used, reads: [wh], source: "output used = sum(wh)"}]
      streamPolicyOptions: [{name: billing, option: proved, function: used, window: [12s]}]
      """;
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Secret MASTER = Secret.random(32, RANDOM);
  private static final Instant START = Instant.ofEpochMilli(TestStream.START);
  private static final Instant EXPIRY = START.plus(Duration.ofDays(1000));
  private static final Issuer ISSUER = Issuer.create("test", Instant.EPOCH, EXPIRY, RANDOM);
  private static final String CREDENTIALS = credentials(YAML, 0, 0);

  private final Device device = new Device();
  private final PrivateKeys keys = PrivateKeys.generate(RANDOM);
  private final SensorIdentity sensor = identity(keys, Role.SENSOR, "meter", keys);

  @TempDir Path state;
  @TempDir Path images;

  @BeforeAll
  static void needsTheLibrary() {
    assumeTrue(Program.isAvailable());
  }

  @Test
  void batches_holdEachReading_andMarkTheTicksWithout() {
    try (ZephProducer producer = open(state)) {
      send(producer, 0, 1, 3);
      device.atTick(4);
      producer.send(Map.of("other", true));
      send(producer, 5);
      device.atTick(13);
    }

    assertThat(batches(device)).containsExactly("0: 100 101 - 103", "4: - 105 - -", "8: - - - -");
    assertThat(device.arrived()).map(KafkaGateway::streamOf).containsOnly("meter");
  }

  @Test
  void crash_afterAnyEntry_signsEachCounterOnce_andCountsEachTickOnce() throws IOException {
    device.online.set(false);
    upload(device, state);
    Path journal = state.resolve("journal-" + "0".repeat(18));
    ByteBuffer frames = ByteBuffer.wrap(Files.readAllBytes(journal));
    int crashes = 0;
    for (int end = 0;
        end < frames.limit();
        end += 2 * Integer.BYTES + frames.getInt(end), crashes++) {
      Path image = Files.createDirectory(images.resolve("at-" + end));
      Files.write(image.resolve(journal.getFileName()), Arrays.copyOf(frames.array(), end));
      Device restarted = new Device();

      upload(restarted, image);

      assertThat(batches(restarted)).containsExactly("0: 100 101 102 103", "4: 104 105 106 107");
    }
    assertThat(crashes).isEqualTo(10);
  }

  @Test
  void restarts_whileOffline_keepTheOpenBatch() {
    device.online.set(false);
    for (int tick = 0; tick < 7; tick++) {
      device.atTick(tick);
      try (ZephProducer producer =
          device.builder(state).closeTimeout(Duration.ZERO).open(CREDENTIALS, sensor)) {
        send(producer, tick);
      }
    }
    device.online.set(true);
    device.atTick(8);
    open(state).close();

    assertThat(batches(device)).containsExactly("0: 100 101 102 103", "4: 104 105 106 -");
  }

  @Test
  void crash_insideATick_keepsItsReadingEncrypted() throws IOException {
    Path image;
    try (ZephProducer producer = new Device().builder(state).open(CREDENTIALS, sensor)) {
      producer.send(Map.of("wh", 777_001));
      await().until(() -> state.resolve("open-ticks").toFile().length() > 0);
      image = Device.copy(state, images.resolve("image"));
    }
    // Without it, the image passes for the directory itself.
    Files.delete(image.resolve("origin"));
    for (Path file : Device.files(image)) {
      assertThat(HexFormat.of().formatHex(Files.readAllBytes(file)))
          .doesNotContain(HexFormat.of().toHexDigits(777_001L));
    }

    try (ZephProducer producer = open(image)) {
      assertThatThrownBy(() -> producer.send(Map.of("wh", 1)))
          .isInstanceOf(ReadingRefusedException.class);
      device.atTick(4);
    }

    assertThat(batches(device)).containsExactly("0: 777001 - - -");
  }

  @Test
  void journal_holdsEachReadingOnce() {
    device.online.set(false);
    String longBatches = credentials(YAML.replace("4s", "60s").replace("12s", "60s"), 0, 0);
    List<Long> growth = new ArrayList<>();
    try (ZephProducer producer =
        device.builder(state).closeTimeout(Duration.ZERO).open(longBatches, sensor)) {
      for (int tick = 0; tick < 50; tick++) {
        long before = producer.backlogBytes();
        send(producer, tick);
        var unused = producer.flush();
        growth.add(producer.backlogBytes() - before);
      }
    }

    assertThat(growth.get(49)).isLessThan(growth.get(2) + 50);
  }

  @Test
  void newCredentials_continueTheCounter_andSignNoBatchThatBeganBeforeThem() {
    try (ZephProducer producer = open(state)) {
      send(producer, 0, 4);
    }
    device.atTick(6);
    try (ZephProducer producer =
        device.builder(state).open(credentials(YAML, 1, TestStream.FIRST_TICK + 6), sensor)) {
      send(producer, 6, 9, 12);
    }

    assertThat(batches(device)).containsExactly("0: 100 - - -", "8: - 109 - -");
  }

  @Test
  void credentialsWithOtherBounds_cannotSignTheEarlierReadings() {
    try (ZephProducer producer = open(state)) {
      send(producer, 0);
    }
    try (ZephProducer producer =
        device.builder(state).open(credentials(YAML.replace("min: 0", "min: 101"), 1, 0), sensor)) {
      send(producer, 1, 4);
    }

    assertThat(batches(device)).containsExactly("0: - 101 - -");
  }

  @Test
  void longDowntime_isFilledForOneWindow_onceTheNewBatchHasEnded() {
    try (ZephProducer producer = open(state)) {
      send(producer, 0);
    }
    device.atTick(4000);
    try (ZephProducer producer =
        device.builder(state).gapLimit(Duration.ofSeconds(4)).open(CREDENTIALS, sensor)) {
      producer.flush().join();
      assertThat(batches(device)).hasSize(1);
      send(producer, 4001, 4004);
    }

    assertThat(batches(device))
        .containsExactly(
            "0: 100 - - -", "3988: - - - -", "3992: - - - -", "3996: - - - -", "4000: - 4101 - -");
  }

  @Test
  void clock_leapsAheadAndBack_signsNoTickTwice_andGoesOn() {
    try (ZephProducer producer = open(state)) {
      send(producer, 0, 500_000, 1, 4, 5, 8);
      // Far enough back for a new chain, whose ticks come a second time.
      send(producer, -1000, 5, 9, 12);
    }

    assertThat(batches(device)).containsExactly("0: 100 - - -", "4: 104 105 - -", "8: 108 109 - -");
  }

  @Test
  void expiredCertificate_signsNothing_andSaysSo() {
    device.now.set(EXPIRY.toEpochMilli() + 1000);
    try (ZephProducer producer = open(state)) {
      device.now.addAndGet(8000);
      assertThat(producer.failure().orElseThrow()).hasMessageContaining("certificate expired");
    }

    assertThat(batches(device)).isEmpty();
  }

  @Test
  void backupRestoredInPlace_signsOnlyWithANewKey_andNeverWithTheOldOneAgain() throws IOException {
    Path backup;
    try (ZephProducer producer = open(state)) {
      send(producer, 0);
      producer.flush().join();
      backup = Device.copy(state, images.resolve("backup"));
      send(producer, 1, 4);
    }
    Device.copy(backup, state);
    try (ZephProducer producer = open(state)) {
      send(producer, 5, 8);
      assertThat(producer.failure().orElseThrow())
          .hasMessageContainingAll("is a copy", "new sensor key");
    }
    assertThat(batches(device)).containsExactly("0: 100 101 - -");

    PrivateKeys next = PrivateKeys.generate(RANDOM);
    Device renewed = new Device();
    renewed.atTick(12);
    try (ZephProducer producer =
        renewed.builder(state).open(CREDENTIALS, identity(next, Role.SENSOR, "meter", next))) {
      producer.send(Map.of("wh", 7));
      renewed.atTick(16);
      assertThat(producer.failure()).isEmpty();
    }
    assertThat(batches(renewed)).endsWith("12: 7 - - -");
    assertThatThrownBy(() -> open(state)).hasMessageContaining("was replaced");
  }

  @Test
  void runWithoutTheSensor_saysSo_andKeepsItsCounter() {
    try (ZephProducer producer = open(state)) {
      send(producer, 0, 4);
    }
    try (ProducerGroup group = device.builder(state).openGroup()) {
      send(group.open(CREDENTIALS), 5, 8);
      assertThat(group.failure().orElseThrow()).hasMessageContaining("without the sensor");
    }
    try (ProducerGroup group = device.builder(state).openGroup()) {
      send(group.open(CREDENTIALS, sensor), 9, 12);
    }

    assertThat(batches(device)).containsExactly("0: 100 - - -", "4: 104 - - -", "8: - 109 - -");
  }

  @Test
  void wrongIdentity_isRefusedByName() {
    assertThatThrownBy(() -> identity(keys, Role.OWNER, "meter", keys))
        .hasMessageContaining("role owner");
    assertThatThrownBy(() -> identity(keys, Role.SENSOR, "meter", PrivateKeys.generate(RANDOM)))
        .hasMessageContaining("another key");
    assertThatThrownBy(() -> SensorIdentity.of(KeyText.format(keys.seed()), "junk"))
        .isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(
            () ->
                device
                    .builder(state)
                    .open(CREDENTIALS, identity(keys, Role.SENSOR, "next door", keys)))
        .hasMessageContaining("for the stream next door");
    assertThatThrownBy(() -> device.builder(state).open(TestStream.plain().text(), sensor))
        .hasMessageContaining("no functions");
  }

  private ZephProducer open(Path folder) {
    return device.builder(folder).open(CREDENTIALS, sensor);
  }

  /** Sends 100 more than the tick's number, at each tick. */
  private void send(ZephProducer producer, int... ticks) {
    for (int tick : ticks) {
      device.atTick(tick);
      producer.send(Map.of("wh", Math.abs(100 + tick)));
    }
  }

  /** Offers the same eight readings, whichever the state directory has had. */
  private void upload(Device from, Path folder) {
    Duration patience = from.online.get() ? Duration.ofSeconds(30) : Duration.ZERO;
    try (ZephProducer producer =
        from.builder(folder).eventTime().closeTimeout(patience).open(CREDENTIALS, sensor)) {
      Reading reading = producer.newReading();
      for (int tick = 0; tick < 8; tick++) {
        reading.setLong(reading.indexOf("wh"), 100 + tick);
        producer.add(START.plusSeconds(tick).toEpochMilli(), reading);
      }
      producer.advanceTo(START.plusSeconds(8));
    }
  }

  /**
   * Checks the tags, signatures, commitments and chain of all that have arrived, and opens them.
   */
  private static List<String> batches(Device from) {
    List<String> opened = new ArrayList<>();
    Bytes previous = Bytes.EMPTY;
    for (Bytes bytes :
        from.arrived().stream()
            .filter(SensorBatch.FORMAT::matches)
            .map(Bytes::of)
            .distinct()
            .toList()) {
      SensorBatch message = SensorBatch.FORMAT.decodeTagged(bytes.toArray());
      StreamAuth auth = StreamAuth.create(MASTER, "meter", message.epoch());
      SignedHeader signed = message.batch().signed();
      SensorHeader header = signed.header().orElseThrow();
      SensorHeader.Part part = header.parts().get(0);
      BatchCipher.Opening opening =
          new BatchCipher(auth).open(message.batch()).orElseThrow().get(0);
      assertThat(bytes.toArray())
          .isEqualTo(SensorBatch.FORMAT.encodeTagged(message, MacKey.of(auth.ingestKey())::hmac));
      assertThat(signed.isSignedBy(Trust.parseUnverified(message.certificate()))).isTrue();
      assertThat(part.commitment())
          .isEqualTo(Commitments.commit(opening.readings(), opening.blinding()));
      assertThat(header.counter()).isEqualTo(opened.size());
      assertThat(header.previous()).isEqualTo(previous);
      previous = signed.hash();
      opened.add(
          IntStream.range(0, header.ticks())
              .mapToObj(
                  tick ->
                      part.presentTicks().get(tick)
                          ? String.valueOf(opening.readings()[tick])
                          : "-")
              .collect(
                  Collectors.joining(" ", (header.fromTick() - TestStream.FIRST_TICK) + ": ", "")));
    }
    return opened;
  }

  private static SensorIdentity identity(
      PrivateKeys key, Role role, String name, PrivateKeys certified) {
    return SensorIdentity.of(
        KeyText.format(key.seed()),
        Pem.encodeCertificate(
            ISSUER.issue(role, name, certified.publicKeys(), Instant.EPOCH, EXPIRY)));
  }

  private static String credentials(String yaml, int epoch, long fromTick) {
    return new Credentials(
            "zeph", "meter", epoch, fromTick, MASTER, yaml, List.of(), false, null, true)
        .toText();
  }
}
