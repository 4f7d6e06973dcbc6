package io.zeph.server.internal.kafka;

import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;

/** An admin client whose failures name the broker and the cause. It is thread-safe. */
public final class AdminLink implements AutoCloseable {
  private final Map<String, Object> client;
  private final Admin admin;

  /** Takes the operator's Kafka properties. */
  public AdminLink(Map<String, Object> kafka) {
    client = ServerClients.admin(kafka);
    try {
      admin = Admin.create(client);
    } catch (KafkaException e) {
      throw KafkaFailures.explain(e, client);
    }
  }

  public Admin admin() {
    return admin;
  }

  public <T> T await(Future<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw KafkaFailures.explain(e, client);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ZephException("interrupted while waiting for Kafka", e);
    }
  }

  /** Empty if the answer is the expected failure. */
  <T> Optional<T> await(KafkaFuture<T> answer, Class<? extends KafkaException> expected) {
    try {
      return Optional.ofNullable(await(answer));
    } catch (ZephException e) {
      if (KafkaFailures.isCausedBy(e, expected)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
