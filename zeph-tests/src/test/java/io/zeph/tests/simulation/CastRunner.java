package io.zeph.tests.simulation;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs all seeds of one {@link Hosting} with the same {@link Cast}. */
public final class CastRunner implements SeedRunner {
  private final Map<Hosting, Cast> casts = new EnumMap<>(Hosting.class);

  @Override
  public Optional<Invariant.Violation> run(
      long seed, Map<String, Long> counts, List<String> trace) {
    return Simulation.run(casts.computeIfAbsent(Hosting.of(seed), Cast::new), seed, counts, trace);
  }

  @Override
  public boolean has(long seed, String fault) {
    return new Scheduler(seed, new HashMap<>(), null).has(Fault.valueOf(fault));
  }

  @Override
  public void close() {
    casts.values().forEach(Cast::close);
  }
}
