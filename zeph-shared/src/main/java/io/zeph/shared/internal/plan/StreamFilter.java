package io.zeph.shared.internal.plan;

import java.util.Map;

/**
 * Selects streams by id and metadata. It stands apart from {@link Condition} because a default
 * method there would make that interface and its records initialise each other, which can deadlock.
 */
public interface StreamFilter {
  Condition.Truth evaluate(String stream, Map<String, String> metadata);

  default boolean matches(String stream, Map<String, String> metadata) {
    return evaluate(stream, metadata) == Condition.Truth.TRUE;
  }
}
