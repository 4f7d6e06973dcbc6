package io.zeph.tests.simulation;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs each seed with the same {@link Cast}. */
public final class CastRunner implements SeedRunner {
  private final Cast cast = new Cast();

  @Override
  public Optional<Invariant.Violation> run(
      long seed, Map<String, Long> counts, List<String> trace) {
    return Simulation.run(cast, seed, counts, trace);
  }

  @Override
  public boolean has(long seed, String fault) {
    return new Scheduler(seed, new HashMap<>(), null).has(Fault.valueOf(fault));
  }

  @Override
  public void close() {
    cast.close();
  }
}
