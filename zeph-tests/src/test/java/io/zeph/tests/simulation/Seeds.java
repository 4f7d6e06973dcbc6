package io.zeph.tests.simulation;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Runs ranges of seeds, for the tests and from the command line. */
public final class Seeds {
  private static final int REPORT_EVERY = 250;

  private static final int MOST_TRACED = 10;

  private Seeds() {}

  /** Takes some {@link #range}s. It goes on after a failure, and prints its progress. */
  public static void main(String[] arguments) {
    // The roles warn of each fault.
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
    long[] seeds = Stream.of(arguments).flatMapToLong(Seeds::range).toArray();
    Map<String, Long> counts = new TreeMap<>();
    int done = 0;
    int failed = 0;
    try (SeedRunner runner = new RoleLoader().newRunner()) {
      for (long seed : seeds) {
        Optional<? extends RuntimeException> violation = runner.run(seed, counts, null);
        if (violation.isPresent()) {
          failed++;
          System.out.println(
              seeds.length <= MOST_TRACED
                  ? report(runner, seed)
                  : "seed " + seed + ": " + violation.get().getMessage());
        }
        if (++done % REPORT_EVERY == 0 || done == seeds.length) {
          long millis = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1_000_000;
          System.out.printf(
              "%d seeds, %d failed, %d ms of CPU: %s%n", done, failed, millis, counts);
        }
      }
    }
    System.exit(failed == 0 ? 0 : 1);
  }

  /** Reads {@code FIRST..LAST}, {@code FIRST..LAST/STEP} or one seed. */
  static LongStream range(String text) {
    long[] parts = Stream.of(text.split("\\.\\.|/", 3)).mapToLong(Long::parseLong).toArray();
    long last = parts[Math.min(1, parts.length - 1)];
    long step = parts.length == 3 ? parts[2] : 1;
    return LongStream.iterate(parts[0], seed -> seed <= last, seed -> seed + step);
  }

  /** Runs a seed again, this time with a trace. */
  static String report(SeedRunner runner, long seed) {
    List<String> trace = new ArrayList<>();
    StringWriter text = new StringWriter();
    runner
        .run(seed, new HashMap<>(), trace)
        .ifPresent(violation -> violation.printStackTrace(new PrintWriter(text)));
    return "Seed %d fails; repeat it with -Dzeph.seeds=%d%n%s%n%s"
        .formatted(seed, seed, String.join("\n", trace), text);
  }
}
