package io.zeph.server.internal.kafka;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;

/** Says in an operator's terms why Kafka could not be used. */
public final class KafkaFailures {
  private KafkaFailures() {}

  public static ZephException explain(Throwable failure, Map<String, Object> client) {
    String broker = "the Kafka broker at " + client.get("bootstrap.servers");
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      root = cause;
      if (cause instanceof ZephException own) {
        return own;
      }
      if (Arrays.stream(cause.getStackTrace()).anyMatch(KafkaFailures::isJaasParser)) {
        // The parser quotes what it did not understand, which can be the password.
        return new InvalidInputException("the Kafka property sasl.jaas.config is malformed");
      }
      if (cause instanceof SaslAuthenticationException) {
        return new ZephException(broker + " refused the user name or password", failure);
      }
      if (cause instanceof AuthenticationException
          || cause instanceof AuthorizationException
          || cause instanceof ConfigException) {
        return new ZephException("cannot use " + broker + ": " + cause.getMessage(), failure);
      }
    }
    return new ZephException(
        root instanceof TimeoutException
            ? "cannot reach " + broker + ": check the address, and security.protocol"
            : "cannot use " + broker + ": " + root,
        failure);
  }

  private static boolean isJaasParser(StackTraceElement frame) {
    return frame.getClassName().startsWith("org.apache.kafka.common.security.Jaas");
  }
}
