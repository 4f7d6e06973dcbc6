package io.zeph.tests.simulation;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs seeds on one thread. It is all that a {@link RoleLoader} shares with its parent. */
public interface SeedRunner extends AutoCloseable {
  /**
   * Returns the failure, whose message starts with the invariant's name. Adds what happened to the
   * counts, and to the trace unless that is null.
   */
  Optional<? extends RuntimeException> run(long seed, Map<String, Long> counts, List<String> trace);

  /** Whether a seed has the fault of this name. */
  boolean has(long seed, String fault);

  @Override
  void close();
}
