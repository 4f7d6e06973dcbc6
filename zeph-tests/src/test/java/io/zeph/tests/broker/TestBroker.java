package io.zeph.tests.broker;

import io.zeph.cli.internal.broker.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

/** A real broker for a class of tests: in a container where Docker runs, and else in process. */
final class TestBroker implements BeforeAllCallback, AfterAllCallback {
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();
  private String servers;

  String servers() {
    return servers;
  }

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    if (hasDocker()) {
      KafkaContainer container = new KafkaContainer("apache/kafka:4.4.0");
      parts.push(container);
      container.start();
      servers = container.getBootstrapServers();
    } else {
      Path data = Files.createTempDirectory("zeph-broker");
      parts.push(() -> Utils.delete(data.toFile()));
      EmbeddedBroker broker = EmbeddedBroker.start(data);
      parts.push(broker);
      servers = broker.bootstrapServers();
    }
  }

  @Override
  public void afterAll(ExtensionContext context) throws Exception {
    while (!parts.isEmpty()) {
      parts.pop().close();
    }
  }

  /** Testcontainers is slow to give up, so it is asked only where an engine is configured. */
  private static boolean hasDocker() {
    boolean configured =
        System.getenv("DOCKER_HOST") != null || Files.exists(Path.of("/var/run/docker.sock"));
    return configured
        && !Boolean.getBoolean("zeph.embeddedBroker")
        && DockerClientFactory.instance().isDockerAvailable();
  }
}
