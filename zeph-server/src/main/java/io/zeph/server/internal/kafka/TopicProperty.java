package io.zeph.server.internal.kafka;

import java.time.Duration;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/**
 * A property that a topic needs.
 *
 * @param tolerates whether another value, which an operator has set on the topic, is safe too
 */
record TopicProperty(String key, String value, Predicate<String> tolerates) {
  private static final long A_CENTURY = Duration.ofDays(36_500).toMillis();

  static TopicProperty exactly(String key, String value) {
    return new TopicProperty(key, value, value::equals);
  }

  static TopicProperty byDefault(String key, long value) {
    return number(key, value, other -> true);
  }

  static TopicProperty atLeast(String key, long value, long least) {
    return number(key, value, other -> other >= least);
  }

  /** A time that must end, which -1 and {@link Long#MAX_VALUE} do not. */
  static TopicProperty finite(String key, Duration value, Duration least) {
    return number(key, value.toMillis(), other -> other >= least.toMillis() && other < A_CENTURY);
  }

  private static TopicProperty number(String key, long value, LongPredicate safe) {
    return new TopicProperty(key, Long.toString(value), other -> safe.test(Long.parseLong(other)));
  }
}
