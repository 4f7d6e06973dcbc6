package io.zeph.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.producer.Outcome;
import io.zeph.producer.Reading;
import io.zeph.producer.ZephProducer;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** A device with an endless backlog, which the transformer has to accept and store. */
final class Flooder {
  record Flood(long accepted, long refused) {}

  private final Rig rig;
  private long time = Instant.now().minus(Duration.ofDays(365)).toEpochMilli();

  Flooder(Rig rig) {
    this.rig = rig;
  }

  Flood floodWhile(String clientId, BooleanSupplier goOn) {
    long accepted = 0;
    long refused = 0;
    try (ZephProducer producer =
        ZephProducer.builder(rig.folder.resolve("flooder"))
            .kafkaProperties(rig.kafka())
            .kafkaProperty("client.id", clientId)
            .startOffline()
            .eventTime()
            .outboxBytes(4 << 20)
            .maxBlock(Duration.ofMillis(100))
            .closeTimeout(Duration.ZERO)
            .open(rig.privateStream())) {
      Reading reading = producer.newReading();
      rig.workload
          .reading(0, 0)
          .forEach((name, value) -> reading.setLong(reading.indexOf(name), value));
      while (goOn.getAsBoolean()) {
        time += 1000;
        Outcome outcome = producer.add(time, reading);
        assertThat(outcome).isIn(Outcome.ACCEPTED, Outcome.OUTBOX_FULL);
        accepted += outcome == Outcome.ACCEPTED ? 1 : 0;
        refused += outcome == Outcome.ACCEPTED ? 0 : 1;
      }
    }
    return new Flood(accepted, refused);
  }
}
