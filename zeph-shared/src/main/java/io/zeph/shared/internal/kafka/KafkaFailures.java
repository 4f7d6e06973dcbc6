package io.zeph.shared.internal.kafka;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Says in a user's terms why Kafka could not be used. */
public final class KafkaFailures {
  private final String broker;
  private final String missingTopic;

  private KafkaFailures(String broker, String missingTopic) {
    this.broker = broker;
    this.missingTopic = missingTopic;
  }

  /** For a client with these properties. */
  public static KafkaFailures of(Map<String, ?> client) {
    return new KafkaFailures(
        "the Kafka broker at " + client.get(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG),
        "lacks a topic");
  }

  public static ZephException explain(Throwable failure, Map<String, ?> client) {
    return of(client).explain(failure);
  }

  /** Kafka's own error does not say which topic is missing. */
  public KafkaFailures onTopic(String topic) {
    return new KafkaFailures(broker, "has no topic " + topic);
  }

  public ZephException explain(Throwable failure) {
    return recognise(failure)
        .orElseGet(() -> new ZephException("cannot use " + broker + ": " + root(failure), failure));
  }

  /** Empty if the fault may lie elsewhere than with Kafka. */
  public Optional<ZephException> recognise(Throwable failure) {
    boolean timedOut = false;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      ZephException known = describe(cause, failure);
      if (known != null) {
        return Optional.of(known);
      }
      // A missing topic ends in a timeout too, so the search goes on.
      timedOut |=
          cause instanceof TimeoutException
              || cause instanceof java.util.concurrent.TimeoutException;
    }
    String unreachable = "cannot reach " + broker + ": check the address, and security.protocol";
    return timedOut ? Optional.of(new ZephException(unreachable, failure)) : Optional.empty();
  }

  /** Whether waiting can help: no broker answers or resolves yet, or a topic is still to come. */
  public static boolean isPassing(Throwable failure) {
    return isCausedBy(failure, RetriableException.class)
        || isCausedBy(failure, java.util.concurrent.TimeoutException.class);
  }

  public static boolean isCausedBy(Throwable failure, Class<? extends Throwable> type) {
    Throwable cause = failure.getCause();
    return type.isInstance(failure) || (cause != null && isCausedBy(cause, type));
  }

  public static Throwable root(Throwable failure) {
    return failure.getCause() == null ? failure : root(failure.getCause());
  }

  private @Nullable ZephException describe(Throwable cause, Throwable failure) {
    if (cause instanceof ZephException own) {
      return own;
    }
    if (Arrays.stream(cause.getStackTrace()).anyMatch(KafkaFailures::isJaasParser)) {
      // The parser quotes what it did not understand, which can be the password.
      return new InvalidInputException(
          "the Kafka property sasl.jaas.config is malformed or missing");
    }
    if (cause instanceof ConfigException
        && String.valueOf(cause.getMessage()).startsWith("No resolvable bootstrap urls")) {
      // A broker's name often resolves only once it is up.
      return new ZephException(
          "cannot reach " + broker + ": its name does not resolve", new NetworkException(cause));
    }
    if (cause instanceof ConfigException) {
      return new InvalidInputException("a Kafka property is wrong: " + cause.getMessage());
    }
    String fault = null;
    if (cause instanceof SaslAuthenticationException) {
      fault = "refused the user name or password";
    } else if (cause instanceof AuthenticationException) {
      fault = "refused the login: " + cause.getMessage();
    } else if (cause instanceof AuthorizationException) {
      fault = "denies access: " + cause.getMessage();
    } else if (cause instanceof UnknownTopicOrPartitionException) {
      fault = missingTopic + ": create the deployment's topics first";
    }
    return fault == null ? null : new ZephException(broker + " " + fault, failure);
  }

  private static boolean isJaasParser(StackTraceElement frame) {
    return frame.getClassName().startsWith("org.apache.kafka.common.security.Jaas");
  }
}
