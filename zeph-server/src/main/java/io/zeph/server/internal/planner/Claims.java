package io.zeph.server.internal.planner;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.internal.plan.Condition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Tracks which streams' attributes earlier queries already read. A later query that must not share
 * them leaves those streams out.
 */
final class Claims {
  private record Claim(CatalogEntry.Query holder, Period held, Set<String> attributes) {}

  private final Period period;
  private final Map<String, List<Claim>> byStream = new HashMap<>();

  /** The claims of streams that are {@link Contribution#isChargedPerOwner charged per owner}. */
  private final Map<String, List<Claim>> noisyByOwner = new HashMap<>();

  private final SortedMap<Long, Conflict> conflicts = new TreeMap<>();

  /** The WHERE clauses of those queries. */
  final List<Condition> filters = new ArrayList<>();

  /** Takes the time of the later query. */
  Claims(Period period) {
    this.period = period;
  }

  void add(CatalogEntry.Query holder, Period held, Candidate member, boolean noisy) {
    Claim claim = new Claim(holder, held, member.exclusive());
    byStream.computeIfAbsent(member.stream().id(), unused -> new ArrayList<>(1)).add(claim);
    if (noisy && member.contribution().isChargedPerOwner()) {
      noisyByOwner.computeIfAbsent(member.owner(), unused -> new ArrayList<>(1)).add(claim);
    }
  }

  boolean holdAny(Candidate candidate, boolean noisy) {
    return !byStream.isEmpty() && !against(candidate, noisy).isEmpty();
  }

  /** Counts a stream towards the {@link #conflicts} with each query that holds it. */
  void leaveOut(Candidate candidate, boolean noisy) {
    against(candidate, noisy)
        .forEach((launch, conflict) -> conflicts.merge(launch, conflict, Conflict::plus));
  }

  /** In the order of the holders' launches. */
  List<Conflict> conflicts() {
    return List.copyOf(conflicts.values());
  }

  private Map<Long, Conflict> against(Candidate candidate, boolean noisy) {
    List<Claim> claims = new ArrayList<>(byStream.getOrDefault(candidate.stream().id(), List.of()));
    if (noisy && candidate.contribution().isChargedPerOwner()) {
      claims.addAll(noisyByOwner.getOrDefault(candidate.owner(), List.of()));
    }
    Map<Long, Conflict> found = new HashMap<>();
    for (Claim claim : claims) {
      SortedSet<String> shared = new TreeSet<>(candidate.exclusive());
      shared.retainAll(claim.attributes());
      if (!shared.isEmpty()) {
        found.put(
            claim.holder().launch(), new Conflict(claim.holder(), claim.held(), shared, 1, period));
      }
    }
    return found;
  }
}
