package io.zeph.controller.internal.protocol.pairwise;

import io.zeph.controller.internal.budget.ReleasePurpose;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.controller.internal.token.Claim;
import io.zeph.controller.internal.token.StreamToken;
import io.zeph.controller.internal.token.TokenDraft;
import io.zeph.crypto.internal.noise.EarlyShares;
import io.zeph.crypto.internal.noise.Noise;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.NoiseSamplers;
import io.zeph.shared.internal.wire.Words;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Uses the wait for a window's set on the parts of its tokens that do not depend on the set. They
 * stay in memory, and a token that finds none computes its own.
 */
final class Precomputations {
  /** About a millisecond's worth of noise, so that a set never waits long. */
  private static final int VALUES_PER_STEP = 4096;

  private static final int MAX_VALUES_HELD = 1 << 22;

  /** For a party of many streams, narrower keys cost about as much to keep as to make. */
  private static final int LEAST_WIDTH_AMONG_MANY = 64;

  /**
   * A stream's keys through the output map, its holder bits, and its owner's noise.
   *
   * @param purpose the one that the bits are for, since a change of policy can change them
   */
  record Precomputed(
      Words keys, Words holderBits, ReleasePurpose purpose, @Nullable EarlyShares noise) {
    void addHolderBits(StreamToken stream, long[] values) {
      if (!purpose.equals(stream.terms().purpose())) {
        stream.addHolderBits(values);
        return;
      }
      long[] bits = holderBits.array();
      for (int bit = 0; bit < bits.length; bit++) {
        values[values.length - bits.length + bit] += bits[bit];
      }
    }

    int size() {
      return keys.length() + holderBits.length() + (noise == null ? 0 : 4 * noise.size());
    }
  }

  private record NoiseKind(PairwisePlan plan, long windowLength) {}

  private final SecureRandom random;
  private final Map<Claim, Precomputed> ready = new HashMap<>();
  private final Set<Claim> waiting = new LinkedHashSet<>();
  private final Map<NoiseKind, List<Noise.Sampler>> samplers = new HashMap<>();
  private int valuesHeld;

  Precomputations(SecureRandom random) {
    this.random = random;
  }

  void add(Claim claim) {
    LocalMember member = claim.member();
    if (member.participant().seatCount() == 1
        || member.plan().outputWidth() >= LEAST_WIDTH_AMONG_MANY) {
      waiting.add(claim);
    }
  }

  void remove(Claim claim) {
    if (waiting.isEmpty() && ready.isEmpty()) {
      return;
    }
    waiting.remove(claim);
    Precomputed done = ready.remove(claim);
    if (done != null) {
      valuesHeld -= done.size();
      Arrays.fill(done.keys().array(), 0);
      Arrays.fill(done.holderBits().array(), 0);
    }
  }

  @Nullable Precomputed of(Claim claim) {
    return ready.isEmpty() ? null : ready.get(claim);
  }

  /** Adds a stream's keys, and computes them now unless that is done. Threads may share it. */
  void addKeys(StreamToken stream, boolean withHolderBits, TokenDraft draft) {
    Precomputed done = of(stream.claim());
    if (done != null) {
      done.keys().addTo(draft.values());
      if (withHolderBits) {
        done.addHolderBits(stream, draft.values());
      }
    } else if (withHolderBits) {
      stream.addKeysAndHolderBits(draft.values());
    } else {
      StreamToken.addKeys(stream.claim(), stream.terms(), draft);
    }
  }

  boolean hasWork() {
    return !waiting.isEmpty() && valuesHeld < MAX_VALUES_HELD;
  }

  void step() {
    for (int left = VALUES_PER_STEP; left > 0 && hasWork(); ) {
      Claim claim = waiting.iterator().next();
      waiting.remove(claim);
      ReleaseTerms terms = claim.held();
      if (terms != null && !ready.containsKey(claim)) {
        Precomputed done = prepare(claim, terms);
        ready.put(claim, done);
        valuesHeld += done.size();
        left -= 32 + done.keys().length();
      }
    }
    if (waiting.isEmpty()) {
      samplers.clear();
    }
  }

  private Precomputed prepare(Claim claim, ReleaseTerms terms) {
    PairwisePlan plan = (PairwisePlan) claim.member().plan();
    Disclosure disclosure = plan.plan().disclosure();
    TokenDraft draft = new TokenDraft(terms.map().disclosure().outputWidth());
    StreamToken.addKeys(claim, terms, draft);
    EarlyShares noise = null;
    if (disclosure.noisy()
        && claim.member().counted()
        && claim.member().participant().seatCount() == 1) {
      // The noise is of use unless more than half of the honest owners drop out.
      int honest = Math.max(1, (plan.roster().countedOwners() - plan.plan().colluders()) / 2);
      noise =
          new EarlyShares(
              samplers.computeIfAbsent(
                  new NoiseKind(plan, claim.window().length()),
                  kind -> NoiseSamplers.of(terms.map(), claim.window(), honest, random)));
    }
    return new Precomputed(
        Words.wrap(draft.values()), StreamToken.holderBits(claim, terms), terms.purpose(), noise);
  }
}
