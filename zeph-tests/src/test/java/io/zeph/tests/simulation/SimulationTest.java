package io.zeph.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.report.Reports;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SimulationTest {
  /** {@code FIRST..LAST}, or one seed. */
  private static final String SEEDS = System.getProperty("zeph.seeds", "1..1000");

  private static final int ENOUGH_TO_MEET_EVERYTHING = 1000;

  private static final int THREADS = Math.min(4, Runtime.getRuntime().availableProcessors());

  private static final RoleLoader LOADER = new RoleLoader();

  @Test
  void seeds_underEveryFault_keepEveryInvariant() {
    long[] seeds = Seeds.range(SEEDS).toArray();
    AtomicInteger next = new AtomicInteger();
    Map<String, Long> counts = new ConcurrentHashMap<>();
    IntStream.range(0, THREADS).parallel().forEach(thread -> work(seeds, next, counts));
    if (seeds.length >= ENOUGH_TO_MEET_EVERYTHING) {
      assertEverythingHappened(counts, seeds.length);
      assertWindowsRecovered(counts, seeds.length);
    }
  }

  @Test
  void sameSeed_afterOtherSeeds_sameTrace() {
    try (SeedRunner used = LOADER.newRunner();
        SeedRunner fresh = new RoleLoader().newRunner()) {
      List<String> other = traceOf(used, 8);
      assertThat(traceOf(used, 7))
          .isEqualTo(traceOf(fresh, 7))
          .isNotEqualTo(other)
          .hasSizeGreaterThan(100);
    }
  }

  private static void work(long[] seeds, AtomicInteger next, Map<String, Long> counts) {
    try (SeedRunner runner = LOADER.newRunner()) {
      for (int i = next.getAndIncrement(); i < seeds.length; i = next.getAndIncrement()) {
        if (runner.run(seeds[i], counts, null).isPresent()) {
          next.set(seeds.length);
          throw new AssertionError(Seeds.report(runner, seeds[i]));
        }
      }
    }
  }

  /** Invariants hold trivially in a run that releases nothing, or in which nothing goes wrong. */
  private static void assertEverythingHappened(Map<String, Long> counts, int seeds) {
    assertThat(counts.keySet())
        .containsAll(Arrays.stream(Fault.values()).map(Fault::name).toList())
        .containsAll(Arrays.stream(Shape.values()).map(shape -> "released: " + shape).toList())
        .contains(
            "recovered",
            "erased",
            "store caught up",
            "store rebuilt",
            "refused: certificate_invalid",
            "totals suppressed",
            "totals written",
            "holder bits",
            "no holder bits",
            "shifted sum",
            "shifted empty sum",
            "refused: chosen_by_id",
            "refused: invalid_counts",
            "refused: metadata_mismatch",
            "refused: suspended",
            "BACKUP catches up",
            "BACKUP suspends",
            "BACKUP_WITHOUT_WITNESS suspends",
            "LEDGER catches up",
            "LEDGER suspends",
            "FOLDER catches up",
            "FOLDER suspends",
            "history of a tick",
            "history of a window",
            "history missing: deleted",
            "history missing: rolled_up",
            "history missing: fork",
            "history missing: verification_failed",
            "tokens resent",
            "masked tokens resent in part",
            "sets with omitted members",
            "sets of one party",
            "snapshots asked for",
            "rosters with vacant seats",
            "pairwise: rosters by difference",
            "trustees: rosters by difference",
            "pairwise: tokens for several owners",
            "trustees: tokens for several owners",
            "masked tokens resent",
            "trustee answers resent",
            "trustee noise",
            "opened by the recipient",
            "trustees: released BOTH",
            "trustees: released REGIONS",
            "trustees: released NOISY",
            "withheld: trustee_missing",
            "withheld: trustee_refused",
            "trustee refused: already_answered",
            "trustee refused: before_restore",
            "trustee refused: floor_too_low",
            "trustee refused: invalid_descriptor",
            "refused: no_trusted_trustee",
            "refused: wrong_recipient",
            "withheld: population_below_minimum",
            "withheld: budget_exhausted",
            "withheld: interval_spent",
            "withheld: token_missing",
            "withheld: query_terminated",
            "refused: already_answered",
            "refused: before_restore",
            "refused: floor_too_low",
            "refused: invalid_roster",
            "refused: invalid_seals",
            "refused: window_too_fine");
    if (Reports.isAvailable()) {
      assertThat(counts.keySet())
          .contains(
              "two-server: released LEVELS",
              "rounds resent",
              "consent renewed",
              "light server refused: consent_missing",
              "light server refused: floor_too_low",
              "light server refused: interval_spent");
    }
    long released =
        counts.entrySet().stream()
            .filter(each -> each.getKey().startsWith("released"))
            .mapToLong(Map.Entry::getValue)
            .sum();
    assertThat(released).isGreaterThan(2L * seeds);
  }

  /** Nor may the excuses leave no reading to judge. */
  private static void assertWindowsRecovered(Map<String, Long> counts, int seeds) {
    assertThat(counts.keySet())
        .contains(
            "revised: NOISY",
            "revised: BOTH",
            "revised for a recipient",
            "recovered: STREAMS",
            "withheld: no_readings",
            "pairwise: recovered from token_missing",
            "trustees: recovered from trustee_missing");
    for (String protocol : List.of("pairwise: ", "trustees: ")) {
      assertThat(counts.keySet())
          .contains(
              protocol + "revised",
              protocol + "recovered from controllers_missing",
              protocol + "recovered from records_missing",
              protocol + "windows released by RETRY",
              protocol + "readings that came late and were released",
              protocol + "late periods ended");
    }
    assertThat(counts.get("pairwise: readings owed and released")).isGreaterThan(8L * seeds);
    assertThat(counts.get("trustees: readings owed and released")).isGreaterThan(2L * seeds);
    if (Reports.isAvailable()) {
      assertThat(counts.keySet())
          .contains(
              "two-server: recovered from records_missing",
              "two-server: recovered from trustee_missing",
              "two-server: readings that came late and were released",
              "two-server: late periods ended");
      assertThat(counts.get("two-server: readings owed and released")).isGreaterThan(seeds / 4);
    }
  }

  private static List<String> traceOf(SeedRunner runner, long seed) {
    List<String> trace = new ArrayList<>();
    assertThat(runner.run(seed, new HashMap<>(), trace)).isEmpty();
    return trace;
  }
}
