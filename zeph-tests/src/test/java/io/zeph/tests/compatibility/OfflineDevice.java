package io.zeph.tests.compatibility;

import io.zeph.producer.Transport;
import io.zeph.producer.ZephProducer;
import io.zeph.tests.world.World;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;

/** The stream s3, as a whole producer on the fixtures' state directory. */
final class OfflineDevice {
  private OfflineDevice() {}

  static ZephProducer open(Fixtures fixtures, Transport transport) throws IOException {
    return ZephProducer.builder(fixtures.producerState())
        .transport(transport)
        .eventTime()
        .clock(() -> Instant.ofEpochMilli(Story.minute(4)))
        .closeTimeout(Duration.ofMillis(100))
        .open(Files.readString(fixtures.credentials()));
  }

  /** The world must stand still until the producer is closed. */
  static Transport into(World world) {
    return (deployment, stream, record) -> {
      world.logs().append(world.topics().records(), stream, record);
      return CompletableFuture.completedFuture(null);
    };
  }
}
