package io.zeph.tests.proved;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.proof.Proof;
import io.zeph.shared.internal.message.SignedHeader;
import io.zeph.shared.internal.proved.ProofReceipt;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.tests.world.Device;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** From honest sensors and controllers to rows and receipts. */
class ProvedRowsTest extends ProvedFleet {
  @Test
  void bills_equalThoseOfThePlainReadings() {
    Random random = new Random(7);
    long[] prices = {10, 10, 25, 25};
    Map<String, TestSensor> homes = new TreeMap<>();
    Stream.of("a", "b", "c").forEach(id -> homes.put(id, home(id, "billing")));
    launch(BILLS);
    launch(
        "CREATE STREAM total AS SELECT SUM(bill) AS bill FROM q WINDOW TUMBLING (SIZE 8 MINUTES)");
    Map<String, Long> expected = new TreeMap<>();
    for (int window = 0; window < 2; window++) {
      long start = START + window * WINDOW;
      world.runUntil(start + WINDOW);
      homes.forEach(
          (id, sensor) -> {
            Long[] readings = random.longs(4, 0, 901).boxed().toArray(Long[]::new);
            sensor.send(start, readings);
            expected.put(
                id + Instant.ofEpochMilli(start),
                IntStream.range(0, 4).mapToLong(i -> prices[i] * readings[i]).sum());
          });
    }
    finish(2);

    assertThat(world.rows("q"))
        .hasSize(6)
        .allSatisfy(
            row -> {
              assertThat(row.get("proved").asBoolean()).isTrue();
              assertThat(row.get("bill").asLong())
                  .isEqualTo(
                      expected.get(row.get("home").asText() + row.get("window_start").asText()));
            });
    assertThat(outcomes("total"))
        .containsExactly("" + expected.values().stream().mapToLong(x -> x).sum());
    assertThat(receipts()).extracting(ProofReceipt::key).doesNotHaveDuplicates().hasSize(6);
    receipts().forEach(receipt -> receipt.verify(world.service().trust(), Setups.none()));
  }

  @Test
  void expressionsPseudonymsAndAnOptionsOwnTariff_work() {
    TestSensor sensor = home("a", "winter");
    launch(
        "CREATE STREAM q WITH (PARAMETERS = 'winter') AS SELECT PSEUDONYM(STREAM_ID) AS home,"
            + " bill(wh) / 100 AS bill"
            + EACH_WINDOW);
    world.runUntil(START + WINDOW);
    sensor.send(START, 3L, 0L, 7L, 2L);
    finish(1);

    assertThat(outcomes("q")).containsExactly("0.32");
    assertThat(world.rows("q").get(0).get("home").asText())
        .matches("[0-9a-f]{16}")
        .isNotEqualTo("0".repeat(16));
  }

  @Test
  void missingReading_withholdsTheWindow_unlessTheFunctionPricesIt() {
    TestSensor strict = home("a", "billing");
    TestSensor lenient = home("b", "open");
    launch(BILLS + " WHERE STREAM_ID = 'a'");
    launch(LENIENT.replace("STREAM q", "STREAM r") + " WHERE STREAM_ID = 'b'");
    world.runUntil(START + WINDOW);
    strict.send(START, 3L, null, 7L, 2L);
    lenient.send(START, 3L, null, 7L, 2L);
    finish(1);

    assertThat(outcomes("q")).containsExactly("readings_missing");
    assertThat(outcomes("r")).containsExactly("" + (255 + 500 * 10));
  }

  @Test
  void restartOfAllParties_atAnyMoment_changesNothing() {
    TestSensor sensor = home("a", "billing");
    launch(BILLS);
    world.runUntil(START + WINDOW);
    sensor.send(START, 3L, 0L, 7L, 2L);
    for (int pass = 0; pass < 12; pass++) {
      world
          .tasks()
          .forEach(
              task -> {
                while (task.consume(world.now())) {
                  task.commit();
                }
              });
      controller.step();
      world.restartAll();
    }
    finish(1);

    assertThat(outcomes("q")).containsExactly("255");
  }

  @Test
  void bill_goesBesideNoisyTotals() {
    List<Device> devices =
        Stream.of("a", "b", "c").map(id -> device(id, "billing", "sharp")).toList();
    launch(BILLS);
    launch(
        "CREATE STREAM everybody WITH (EPSILON = 1000000) AS SELECT SUM(wh) AS bill FROM Meter"
            + " WINDOW TUMBLING (SIZE 4 MINUTES)");
    world.runUntil(START + WINDOW);
    Long[] readings = {3L, 0L, 7L, 2L};
    for (Device device : devices) {
      IntStream.range(0, 4)
          .forEach(i -> device.read(START + i * MINUTE, Map.of("wh", readings[i])));
      device.advance(START + WINDOW).upload();
      new TestSensor(world, device.credentials()).send(START, readings);
    }
    finish(1);

    assertThat(outcomes("q")).containsExactly("255", "255", "255");
    assertThat(outcomes("everybody")).containsExactly("36");
  }

  @Test
  void receipt_isRefused_ifAnyPartIsChanged() {
    TestSensor sensor = home("a", "billing");
    TestSensor other = home("b", "billing");
    launch(BILLS + " WHERE STREAM_ID = 'a'");
    world.runUntil(START + WINDOW);
    sensor.send(START, 3L, 0L, 7L, 2L);
    finish(1);
    ProofReceipt real = receipts().get(0);
    Trust trust = world.service().trust();
    Proof lower = new Proof(List.of(254L), real.proof());
    Bytes resigned =
        real.period().sign(real.period().instance(real.headers()), lower, ownerKeys("a")::sign);

    Map.of(
            changed(real, real.sensor(), real.headers(), lower, real.signature()), "has not signed",
            changed(real, real.sensor(), real.headers(), lower, resigned), "the proof is invalid",
            changed(real, other.certificate, real.headers(), lower, resigned),
                "not signed by the sensor",
            changed(real, real.owner(), real.headers(), lower, resigned), "role is owner",
            changed(real, real.sensor(), real.headers().subList(0, 1), lower, resigned),
                "do not cover")
        .forEach(
            (receipt, fault) ->
                assertThatThrownBy(() -> receipt.verify(trust, Setups.none()))
                    .hasMessageContaining(fault));
    assertThatThrownBy(() -> real.countersigned(ownerKeys("a")).verify(trust, Setups.none()))
        .hasMessageContaining("the service has not signed");
    assertThatThrownBy(() -> real.verify(trust.withRevocations(sensor.revocation()), Setups.none()))
        .hasMessageContaining("revoked");
  }

  private static ProofReceipt changed(
      ProofReceipt real, Bytes sensor, List<SignedHeader> headers, Proof proof, Bytes signature) {
    return new ProofReceipt(
        real.period(),
        sensor,
        headers,
        real.owner(),
        proof.outputs(),
        proof.bytes(),
        signature,
        real.verifiedAtMillis(),
        real.service(),
        real.countersignature());
  }
}
