package io.zeph.cli.internal.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.producer.ZephProducer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** It has a trial of its own, since a second server takes partitions from the first. */
@Timeout(300)
class HistoryInstancesTest {
  private static final Instant START = Instant.parse("2024-03-01T00:00:00Z");

  /** Only one of the two holds the stream. */
  @Test
  void eitherOfTwoRunningServers_givesTheAnswer(@TempDir Path folder) throws Exception {
    try (Trial trial = new Trial(folder)) {
      trial.start();
      Path schema =
          Files.writeString(
              trial.file("logged.yaml"),
              "{name: Logged, tick: 1s, streamAttributes: [{name: x, type: integer, min: 0, max:"
                  + " 100}]}");
      trial.on("controller", "admin", "controller", "register", schema).succeeded();
      trial.addOwner("keeper", "Logged");
      upload(trial);
      Path query =
          Files.writeString(
              trial.file("history.sql"),
              "SELECT SUM(x) AS total FROM Logged WINDOW TUMBLING (SIZE 1 HOUR)");

      for (String server : List.of(trial.addServer(), trial.url("server"))) {
        Ran ran =
            trial.on(
                "controller",
                "keeper",
                "history",
                "--owner",
                "keeper",
                "--stream",
                "keeper-meter",
                "--server",
                server,
                "--server-token-file",
                trial.file("server/history.token"),
                "--issuer",
                trial.file("issuer/issuer.crt"),
                "--service",
                trial.file("service.crt"),
                "--query",
                query,
                "--from",
                START,
                "--until",
                START.plusSeconds(100),
                "--format",
                "jsonl");

        assertThat(ran.succeeded()).contains("\"total\":5050");
      }
    }
  }

  private static void upload(Trial trial) throws IOException {
    try (ZephProducer producer =
        ZephProducer.builder(trial.file("device"))
            .kafkaProperties(trial.kafka("producer"))
            .eventTime()
            .open(Files.readString(trial.file("keeper.credentials")))) {
      for (int second = 0; second < 100; second++) {
        producer.send(START.plusSeconds(second), Map.of("x", second + 1));
      }
      producer.advanceTo(START.plusSeconds(100));
      producer.flush().join();
    }
  }
}
