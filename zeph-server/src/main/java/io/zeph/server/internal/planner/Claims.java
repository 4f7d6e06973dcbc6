package io.zeph.server.internal.planner;

import io.zeph.shared.internal.plan.Condition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The attributes that earlier queries have taken. */
final class Claims {
  private final Map<String, Set<String>> byStream = new HashMap<>();

  /** A light server lets an owner pay for one stream at a time. */
  private final Map<String, Set<String>> noisyByOwner = new HashMap<>();

  /** The WHERE clauses of those queries. */
  final List<Condition> filters = new ArrayList<>();

  void add(Candidate member, boolean noisy) {
    byStream
        .computeIfAbsent(member.listing().stream(), unused -> new HashSet<>())
        .addAll(member.exclusive());
    if (noisy && member.reporter() != null) {
      noisyByOwner
          .computeIfAbsent(member.owner(), unused -> new HashSet<>())
          .addAll(member.exclusive());
    }
  }

  boolean holdAny(Candidate candidate, boolean noisy) {
    Set<String> wanted = candidate.exclusive();
    return !Collections.disjoint(
            wanted, byStream.getOrDefault(candidate.listing().stream(), Set.of()))
        || (noisy
            && candidate.reporter() != null
            && !Collections.disjoint(
                wanted, noisyByOwner.getOrDefault(candidate.owner(), Set.of())));
  }
}
