package io.zeph.server.internal.protocol.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.coordinator.OpenRounds;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.shared.internal.proved.ProofKeys;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * The windows whose proofs are still to be verified. Proofs of one function are verified together,
 * which costs a fraction of verifying each. It is rebuilt from the stored rounds.
 */
final class ProofQueue {
  private static final int BATCH = 64;

  /** A lone proof is verified at once. Those that follow it gather for this long. */
  private static final long SPACING_MILLIS = 200;

  /** Bounds a step by the predicted cost, since other windows wait meanwhile. */
  private static final double STEP_MILLIS = 500;

  private static final long RETRY_MILLIS = 10_000;

  private record WindowId(Bytes plan, long start) {}

  private final Set<WindowId> waiting = new LinkedHashSet<>();
  private final Set<WindowId> later = new LinkedHashSet<>();
  private long nextStepAt;
  private long retryAt = Machine.NEVER;

  void add(Bytes plan, long windowStart) {
    waiting.add(new WindowId(plan, windowStart));
  }

  /** For a window whose keys are not to be had just now. */
  void addLater(Bytes plan, long windowStart, long now) {
    later.add(new WindowId(plan, windowStart));
    retryAt = Math.min(retryAt, now + RETRY_MILLIS);
  }

  long dueAt() {
    return waiting.isEmpty()
        ? retryAt
        : waiting.size() >= BATCH ? 0 : Math.min(retryAt, nextStepAt);
  }

  void verifyDue(OpenRounds rounds, long now) {
    if (now < dueAt()) {
      return;
    }
    if (now >= retryAt) {
      waiting.addAll(later);
      later.clear();
      retryAt = Machine.NEVER;
    }
    nextStepAt = now + SPACING_MILLIS;
    Map<ProofKeys, Map<WindowId, ProvedRound.Unverified>> byKeys = new LinkedHashMap<>();
    double[] cost = {0};
    for (int taken = 0; taken < BATCH && cost[0] < STEP_MILLIS && !waiting.isEmpty(); taken++) {
      WindowId id = waiting.iterator().next();
      waiting.remove(id);
      rounds.withRound(
          id.plan(),
          id.start(),
          now,
          round ->
              ProvedRound.of(round)
                  .unverified(now)
                  .ifPresent(
                      proof -> {
                        byKeys
                            .computeIfAbsent(proof.keys(), unused -> new LinkedHashMap<>())
                            .put(id, proof);
                        cost[0] += proof.keys().program().costs().batchedVerifyMillis();
                      }));
    }
    byKeys.forEach((keys, proofs) -> verify(keys, proofs, rounds, now));
  }

  private static void verify(
      ProofKeys keys, Map<WindowId, ProvedRound.Unverified> proofs, OpenRounds rounds, long now) {
    BitSet valid =
        keys.verifier()
            .verify(proofs.values().stream().map(ProvedRound.Unverified::claim).toList());
    int next = 0;
    for (Map.Entry<WindowId, ProvedRound.Unverified> each : proofs.entrySet()) {
      boolean holds = valid.get(next++);
      rounds.withRound(
          each.getKey().plan(),
          each.getKey().start(),
          now,
          round -> ProvedRound.of(round).conclude(each.getValue(), holds));
    }
  }
}
