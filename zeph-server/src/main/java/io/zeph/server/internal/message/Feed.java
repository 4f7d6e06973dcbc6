package io.zeph.server.internal.message;

import io.zeph.server.internal.runtime.Key;

/**
 * The rows that one launch keeps for derived queries.
 *
 * @param derived whether they are derived themselves. A hopping query without a source has both
 *     kinds: those of its steps, and its own.
 */
public record Feed(long launch, boolean derived) {
  public Key key() {
    return Key.of(derived ? "derived" : "released").and(launch);
  }
}
