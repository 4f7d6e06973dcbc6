package io.zeph.tests.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.controller.Enrolment;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.HistoryControl;
import io.zeph.producer.ZephProducer;
import io.zeph.reader.HistoryReader;
import io.zeph.reader.HistoryTransport;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The index in real Kafka Streams stores. */
@Timeout(240)
class HistoryRestoreTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final Instant START = Instant.parse("2024-03-01T00:00:00Z");
  private static final Duration HOUR = Duration.ofHours(1);
  private static final List<String> X = List.of("x");
  private static final String KEY = HistoryReader.newKey();

  @TempDir Path scratch;

  @Test
  void anotherInstance_restoresDigestsRollUpsAndGrantsFromTheChangelog() throws IOException {
    DeploymentFolder folder =
        DeploymentFolder.create(scratch.resolve("data"), "service", BROKER.servers());
    try (LocalDeployment first = LocalDeployment.start(folder)) {
      first.registerSchema(
          "schema",
          "{name: S, tick: 1s, integrity: true, streamAttributes: [{name: x, type: integer, min: 0,"
              + " max: 7200}]}");
      upload(
          first.enrol(first.controller(), List.of(Enrolment.of("ada", "watch", "S"))).get("watch"));
      HistoryControl history = first.controller().history();
      history.grant(
          new GrantRequest(
              "ada",
              "hours",
              HistoryReader.publicKey(KEY),
              List.of("watch"),
              X,
              START,
              START.plusSeconds(7200),
              HOUR,
              false),
          false);
      history.rollUp("watch", START, START.plus(HOUR), HOUR);
      assertThat(hours(folder)).containsExactly(6_481_800L, 19_441_800L);
    }
    Utils.delete(folder.path().resolve("transformer").toFile());

    try (LocalDeployment second = LocalDeployment.start(folder)) {
      assertThat(hours(folder)).containsExactly(6_481_800L, 19_441_800L);
      assertThat(second.count("records_accepted")).as("records read again").isZero();
    }
  }

  private void upload(String credentials) {
    try (ZephProducer producer =
        ZephProducer.builder(scratch.resolve("device"))
            .bootstrapServers(BROKER.servers())
            .eventTime()
            .open(credentials)) {
      for (int second = 0; second < 7200; second++) {
        producer.send(START.plusSeconds(second), Map.of("x", second + 1));
      }
      producer.advanceTo(START.plusSeconds(7200));
      producer.flush().join();
    }
  }

  private static List<Long> hours(DeploymentFolder folder) {
    try (HistoryReader reader =
        HistoryReader.builder()
            .transport(
                HistoryTransport.kafka(
                    folder.name(), Map.of("bootstrap.servers", BROKER.servers())))
            .deployment(folder.name())
            .key(KEY)
            .issuerCertificate(folder.issuerCertificate())
            .serviceCertificate(folder.serviceCertificate())
            .build()) {
      return reader
          .open("watch")
          .totals(X, START, START.plusSeconds(7200), HOUR)
          .map(hour -> hour.sum("x").longValueExact())
          .toList();
    }
  }
}
