package io.zeph.tests.proved;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.proof.Instance;
import io.zeph.crypto.internal.proof.Proof;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.ProofAnswer;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.SealedBatch;
import io.zeph.shared.internal.message.SensorBatch;
import io.zeph.shared.internal.message.SignedHeader;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.proved.FunctionPeriod;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.wire.Format;
import io.zeph.tests.world.Logs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * An owner who wants a lower bill, and controls the controller and what the sensor's messages do.
 */
class CheatingOwnerTest extends ProvedFleet {
  private static final Long[] READINGS = {3L, 0L, 7L, 2L};
  private static final Long[] LOWER = {0L, 0L, 0L, 0L};

  private final TestSensor sensor = home("a", "billing");

  @BeforeEach
  void launchBills() {
    launch(BILLS);
    world.runUntil(START + WINDOW);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void loweredOrUnsignedBill_isWithheldAsAnInvalidProof_andSpoilsNoOther(boolean lowers) {
    List<TestSensor> sensors = List.of(sensor, home("b", "billing"), home("c", "billing"));
    world.runUntil(START + 3 * WINDOW);
    long start = START + 2 * WINDOW;
    List<byte[]> own = sensor.sign(start, READINGS);
    own.forEach(sensor::upload);
    sensors.subList(1, 3).forEach(each -> each.send(start, READINGS));
    world.settle();
    world.jumpTo(world.now() + 2000);
    controller.step();
    Bytes plan = requestsFor(own).plan();
    for (int partition = 0; partition < world.partitions(); partition++) {
      world
          .logs()
          .partition(world.topics().replies(), partition)
          .replaceAll(message -> lowered(message, plan, own, lowers));
    }
    finish(3);

    assertThat(world.rows("q"))
        .filteredOn(
            row -> row.get("window_start").asText().equals(Instant.ofEpochMilli(start).toString()))
        .extracting(
            row ->
                row.get("home").asText() + " " + row.get("status").asText() + " " + outcomeOf(row))
        .containsExactlyInAnyOrder("a withheld invalid_proof", "b released 255", "c released 255");
    assertThat(receipts())
        .extracting(receipt -> receipt.period().stream())
        .containsExactlyInAnyOrder("b", "c");
  }

  @Test
  void omittedBatch_withholdsTheWindow_untilItComes() {
    List<byte[]> batches = sensor.sign(START, READINGS);
    sensor.upload(batches.get(1));
    finish(1);
    assertThat(outcomes("q")).containsExactly("records_missing");

    sensor.upload(batches.get(0));
    finish(1);
    assertThat(outcomes("q")).containsExactly("records_missing", "255");
  }

  @Test
  void reorderedAndReplayedBatches_changeNothing() {
    world.runUntil(START + 2 * WINDOW);
    List<byte[]> batches = new ArrayList<>(sensor.sign(START, READINGS));
    batches.addAll(sensor.sign(START + WINDOW, 1L, 1L, 1L, 1L));
    Stream.of(3, 2, 3, 0, 1, 0)
        .forEach(
            index -> {
              sensor.upload(batches.get(index));
              world.settle();
            });
    finish(2);

    assertThat(outcomes("q"))
        .filteredOn(each -> !each.equals("records_missing"))
        .containsExactlyInAnyOrder("255", "70");
    assertThat(world.total(ServerCounters.Event.RECORDS_DUPLICATE)).isEqualTo(2);
  }

  @Test
  void window_waitsForTheBatchBeforeIt() {
    sensor.sign(START - 2 * MINUTE, 1L, 1L);
    sensor.send(START, READINGS);
    finish(1);

    assertThat(outcomes("q")).containsExactly("records_missing");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "same counters",
        "same ticks",
        "other hash before",
        "other hash inside",
        "counter skipped",
        "lost state"
      })
  void secondHistory_isWithheld(String how) {
    sensor.send(START - 2 * MINUTE, 1L, 1L);
    Bytes before = sensor.previous;
    Bytes wrong = Hashes.sha256("other");
    switch (how) {
      case "same counters" -> {
        sensor.send(START + WINDOW, 1L, 1L);
        sensor.counter = 1;
        sensor.previous = before;
      }
      case "other hash before" -> sensor.previous = wrong;
      case "lost state" -> {
        sensor.counter = 0;
        sensor.previous = Bytes.EMPTY;
      }
      default -> {}
    }
    sensor.send(START, 0L, 0L);
    List<byte[]> last = List.of();
    switch (how) {
      case "other hash inside" -> sensor.previous = wrong;
      case "counter skipped" -> sensor.counter++;
      case "same ticks" -> {
        last = sensor.sign(START + 2 * MINUTE, 0L, 0L);
        sensor.send(START, 9L, 9L);
      }
      default -> {}
    }
    (last.isEmpty() ? sensor.sign(START + 2 * MINUTE, 0L, 0L) : last).forEach(sensor::upload);
    finish(1);

    assertThat(outcomes("q")).containsExactly("sensor_forked");
    assertThat(answers()).isEmpty();
  }

  @Test
  void forkThatShowsAfterTheRequest_isWithheldToo() {
    sensor.send(START, LOWER);
    controller.crash();
    world.settle();
    sensor.counter = 0;
    sensor.previous = Bytes.EMPTY;
    sensor.send(START, READINGS);
    controller.start();
    finish(1);

    assertThat(outcomes("q")).containsExactly("sensor_forked");
  }

  @Test
  void secondSensor_countsOnlyOnceTheFirstIsRevoked() {
    TestSensor spare = new TestSensor(world, world.devices().get(0).credentials());
    sensor.send(START - 2 * MINUTE, 1L, 1L);
    List<byte[]> batches = spare.sign(START, LOWER);
    batches.forEach(spare::upload);
    finish(1);
    assertThat(outcomes("q")).containsExactly("records_missing");
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED))
        .containsEntry("other_sensor", 2L);

    world.revoke(sensor.revocation());
    batches.forEach(spare::upload);
    finish(1);
    assertThat(outcomes("q")).containsExactly("records_missing", "0");
  }

  @Test
  void batchesOfARevokedSensor_giveNoBill() {
    sensor.send(START, READINGS);
    controller.crash();
    world.settle();
    world.revoke(sensor.revocation());
    controller.start();
    finish(1);

    assertThat(outcomes("q")).containsExactly("certificates_invalid");
  }

  @ParameterizedTest
  @CsvSource({"SENSOR, b, other_sensor", "OWNER, a, untrusted_certificate"})
  void keyThatIsNotCertifiedAsTheStreamsSensor_isRejected(Role role, String name, String reason) {
    sensor.certify(role, name);
    sensor.send(START, LOWER);
    finish(1);

    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED)).containsEntry(reason, 2L);
    assertThat(outcomes("q")).containsExactly("records_missing");
  }

  @Test
  void batchWithoutTheSensorsSignature_orTheStreamsTag_isRejected() {
    TestSensor forger = new TestSensor(world, world.devices().get(0).credentials());
    SensorBatch real = SensorBatch.FORMAT.decodeTagged(sensor.sign(START, READINGS).get(0));
    SignedHeader forged =
        SignedHeader.sign(real.batch().signed().header().orElseThrow(), forger.keys);
    sensor.upload(
        sensor.tagged(
            new SensorBatch(
                "a", 0, real.certificate(), new SealedBatch(forged, real.batch().readings()))));
    sensor.upload(
        SensorBatch.FORMAT.encodeTagged(real, (bytes, length) -> new byte[Format.TAG_LENGTH]));
    world.settle();

    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED)).containsEntry("forged", 2L);
  }

  /** Owners write credentials, and so could tell a sensor that its readings are in other units. */
  @Test
  void sensorWithAnotherLayout_givesNoBill() {
    sensor.layout = new ProvedFunction.Input("wh", 0, 0, 5, sensor.layout.encoding());
    sensor.send(START, LOWER);
    finish(1);

    assertThat(outcomes("q")).containsExactly("records_missing");
  }

  private RequestBatch requestsFor(List<byte[]> batches) {
    SealedBatch first = SensorBatch.FORMAT.decodeTagged(batches.get(0)).batch();
    return world.logs().of(world.topics().requests()).stream()
        .filter(message -> RequestBatch.FORMAT.matches(message.value()))
        .map(message -> RequestBatch.FORMAT.decodeTagged(message.value()))
        .filter(batch -> batch.streams().get(0).batches().contains(first))
        .findFirst()
        .orElseThrow();
  }

  private Logs.Message lowered(
      Logs.Message message, Bytes plan, List<byte[]> batches, boolean lowers) {
    ProofAnswer real = ProofAnswer.FORMAT.tryDecodeTagged(message.value()).orElse(null);
    if (real == null || !real.plan().equals(plan)) {
      return message;
    }
    BoundQuery query = world.bind(BILLS);
    FunctionPeriod period =
        new FunctionPeriod(
            world.topics().deployment(),
            "a",
            new Window(real.windowStart(), real.windowStart() + WINDOW),
            "UTC",
            FunctionShape.of(query.schema(), query.outputMap()).orElseThrow());
    Instance instance =
        period.instance(
            batches.stream()
                .map(bytes -> SensorBatch.FORMAT.decodeTagged(bytes).batch().signed())
                .toList());
    PrivateKeys owner = ownerKeys("a");
    assertThat(
            period.isSignedBy(
                owner.publicKeys(),
                instance,
                new Proof(real.outputs(), real.proof()),
                real.signature()))
        .isTrue();
    // Or it keeps the true bill, which it could later disown for lack of its signature.
    Proof lower = new Proof(lowers ? List.of(254L) : real.outputs(), real.proof());
    Bytes signature = period.sign(instance, lower, lowers ? owner::sign : sensor.keys::sign);
    ProofAnswer cheat =
        new ProofAnswer(
            plan,
            real.party(),
            real.windowStart(),
            real.setHash(),
            real.outcome(),
            lower.outputs(),
            real.pseudonyms(),
            real.proof(),
            signature);
    return new Logs.Message(
        message.topic(),
        message.partition(),
        message.key(),
        ProofAnswer.FORMAT.encodeTagged(cheat, channel("a", plan)::hmac));
  }
}
