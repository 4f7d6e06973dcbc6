package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import java.util.Collection;
import java.util.List;

/**
 * What is stored of a {@link Round}.
 *
 * @param since when the phase began
 * @param awaitedShards the shards that this phase still has to hear from
 * @param setHash empty until the set is fixed
 * @param sweptTwice whether the shards have been asked for late records before the set was fixed
 * @param wasDormant whether the fixed set has been dormant
 */
@Changed(in = 2, was = RoundState.RoundStateV1.class)
record RoundState(
    Bytes plan,
    Window window,
    boolean past,
    Round.Phase phase,
    long since,
    List<Integer> awaitedShards,
    Bytes setHash,
    boolean sweptTwice,
    boolean wasDormant,
    RoundTerms terms) {
  record RoundStateV1(
      Bytes plan,
      Window window,
      boolean past,
      Round.Phase phase,
      long since,
      List<Integer> awaitedShards,
      Bytes setHash)
      implements Frozen<RoundState> {
    @Override
    public RoundState upgrade() {
      return new RoundState(
          plan,
          window,
          past,
          phase,
          since,
          awaitedShards,
          setHash,
          false,
          false,
          RoundTerms.first(window, since, 0));
    }
  }

  /** Before the first phase. */
  static RoundState of(LivePlan plan, Window window, boolean past, RoundTerms terms) {
    return new RoundState(
        plan.id(),
        window,
        past,
        Round.Phase.COLLECTING,
        0,
        List.of(),
        Bytes.EMPTY,
        false,
        false,
        terms);
  }

  RoundState in(Round.Phase next, long from, Collection<Integer> shards) {
    return new RoundState(
        plan,
        window,
        past,
        next,
        from,
        List.copyOf(shards),
        setHash,
        sweptTwice,
        wasDormant,
        terms);
  }

  RoundState fixedTo(Bytes hash) {
    return new RoundState(
        plan, window, past, phase, since, awaitedShards, hash, sweptTwice, false, terms);
  }

  RoundState asSweptTwice() {
    return new RoundState(
        plan, window, past, phase, since, awaitedShards, setHash, true, false, terms);
  }

  RoundState asDormant() {
    return new RoundState(
        plan, window, past, phase, since, awaitedShards, setHash, sweptTwice, true, terms);
  }

  RoundState with(RoundTerms next) {
    return new RoundState(
        plan, window, past, phase, since, awaitedShards, setHash, sweptTwice, wasDormant, next);
  }

  /** Whether an earlier row still stands for the window, so that a failure needs no new one. */
  boolean hasStandingRow() {
    return isResumed() || terms.isPart();
  }

  /** Whether the window has been dormant under this plan. */
  boolean isResumed() {
    return terms.attempt() > 0 || wasDormant;
  }
}
