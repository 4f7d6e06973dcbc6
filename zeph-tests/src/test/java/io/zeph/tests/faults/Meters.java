package io.zeph.tests.faults;

import io.zeph.producer.ProducerGroup;
import io.zeph.producer.ReadingRefusedException;
import io.zeph.producer.ZephProducer;
import io.zeph.producer.internal.kafka.KafkaTransport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;

/** A process that produces the workload of some streams, and prints what became of each reading. */
public final class Meters {
  private Meters() {}

  /**
   * Takes the brokers, a state directory, a file of credentials with one line for a stream, the
   * workload's name, and a file during whose existence the network is down.
   */
  public static void main(String[] args) throws Exception {
    Workload workload = Workload.valueOf(args[3]);
    Path offline = Path.of(args[4]);
    try (KafkaTransport kafka = new KafkaTransport(Map.of("bootstrap.servers", args[0]));
        ProducerGroup group =
            ZephProducer.builder(Path.of(args[1]))
                .transport(
                    (deployment, stream, record) -> {
                      if (Files.exists(offline)) {
                        throw new IOException("the network is down");
                      }
                      return kafka.send(deployment, stream, record);
                    })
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
          send(producer, workload, slot);
        }
      }
    }
  }

  private static void send(ZephProducer producer, Workload workload, long slot) {
    int stream = Integer.parseInt(producer.streamId());
    report(Readings.Fate.OFFERED, stream, slot);
    try {
      Future<?> unused =
          producer
              .send(
                  Instant.ofEpochMilli(slot * Workload.SLOT_MILLIS), workload.reading(stream, slot))
              .delivered()
              .thenRun(() -> report(Readings.Fate.DELIVERED, stream, slot));
    } catch (ReadingRefusedException e) {
      report(Readings.Fate.REFUSED, stream, slot);
    }
  }

  private static void report(Readings.Fate fate, int stream, long slot) {
    System.out.println("@" + fate + " " + stream + " " + slot);
  }
}
