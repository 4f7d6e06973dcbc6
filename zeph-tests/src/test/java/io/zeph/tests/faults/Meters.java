package io.zeph.tests.faults;

import io.zeph.producer.ProducerGroup;
import io.zeph.producer.ReadingRefusedException;
import io.zeph.producer.ZephProducer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Future;

/** A process that produces the workload of some streams, and prints what became of each reading. */
public final class Meters {
  private Meters() {}

  /** Takes the brokers, a state directory, and a file of credentials with one line for a stream. */
  public static void main(String[] args) throws Exception {
    try (ProducerGroup group =
        ZephProducer.builder(Path.of(args[1]))
            .bootstrapServers(args[0])
            .startOffline()
            .eventTime()
            .maxBlock(Duration.ZERO)
            .openGroup()) {
      List<ZephProducer> streams =
          Files.readAllLines(Path.of(args[2])).stream().map(group::open).toList();
      for (long slot = System.currentTimeMillis() / Workload.SLOT_MILLIS;
          !System.out.checkError();
          slot++) {
        Thread.sleep(Math.max(0, slot * Workload.SLOT_MILLIS - System.currentTimeMillis()));
        for (ZephProducer producer : streams) {
          send(producer, slot);
        }
      }
    }
  }

  private static void send(ZephProducer producer, long slot) {
    int stream = Integer.parseInt(producer.streamId());
    report(Witness.Fate.OFFERED, stream, slot);
    try {
      Future<?> unused =
          producer
              .send(
                  Instant.ofEpochMilli(slot * Workload.SLOT_MILLIS), Workload.reading(stream, slot))
              .delivered()
              .thenRun(() -> report(Witness.Fate.DELIVERED, stream, slot));
    } catch (ReadingRefusedException e) {
      report(Witness.Fate.REFUSED, stream, slot);
    }
  }

  private static void report(Witness.Fate fate, int stream, long slot) {
    System.out.println("@" + fate + " " + stream + " " + slot);
  }
}
