package io.zeph.producer.internal.kafka;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import java.util.Arrays;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Says in a user's terms why Kafka did not take a record. */
final class KafkaFailures {
  private KafkaFailures() {}

  static ZephException explain(Throwable failure, String servers, String topic) {
    String broker = "the Kafka broker at " + servers;
    Throwable root = failure;
    boolean timedOut = false;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      String known = describe(cause, broker, topic);
      if (known != null) {
        return new ZephException(known, failure);
      }
      if (isFromJaasParser(cause)) {
        // The parser quotes what it did not understand, which can be the password.
        return new InvalidInputException(
            "the Kafka property sasl.jaas.config is malformed or missing");
      }
      timedOut |= cause instanceof TimeoutException;
      root = cause;
    }
    return new ZephException(
        timedOut
            ? "cannot reach " + broker + ": check the address, and security.protocol"
            : "cannot send to " + broker + ": " + root,
        failure);
  }

  private static @Nullable String describe(Throwable cause, String broker, String topic) {
    if (cause instanceof SaslAuthenticationException) {
      return broker + " refused the user name or password: " + cause.getMessage();
    }
    if (cause instanceof AuthenticationException) {
      return "authentication with " + broker + " failed: " + cause.getMessage();
    }
    if (cause instanceof AuthorizationException) {
      return broker + " does not let this user write to the topic " + topic;
    }
    if (cause instanceof UnknownTopicOrPartitionException) {
      return broker + " has no topic " + topic + ": create the deployment's topics first";
    }
    return cause instanceof ConfigException
        ? "cannot connect to " + broker + ": " + cause.getMessage()
        : null;
  }

  private static boolean isFromJaasParser(Throwable cause) {
    return Arrays.stream(cause.getStackTrace())
        .anyMatch(
            frame -> frame.getClassName().startsWith("org.apache.kafka.common.security.Jaas"));
  }
}
