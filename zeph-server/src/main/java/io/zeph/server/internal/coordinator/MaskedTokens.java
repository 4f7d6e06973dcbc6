package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The tokens of one window of a plan with trustees. Each is stored until the window ends, since its
 * stream may still be excluded, or a trustee may need the set again.
 */
final class MaskedTokens {
  record HeldToken(Descriptor descriptor, Words values) {}

  /** A set that the trustees have been shown, and the total of its tokens. */
  record Shown(Bytes setHash, Words total) {}

  private final CoordinatorContext context;
  private final LivePlan plan;
  private final Window window;
  private final Key key;
  private final MemberFlags flags;
  private final Set<Bytes> reminded = new HashSet<>();

  MaskedTokens(
      CoordinatorContext context, LivePlan plan, Window window, Key key, MemberFlags flags) {
    this.context = context;
    this.plan = plan;
    this.window = window;
    this.key = key;
    this.flags = flags;
  }

  /** Keeps a seat's first token, which stands for its READY. Returns whether it was the first. */
  boolean add(MaskedToken token) {
    int seat = token.descriptor().member();
    boolean first = flags.set(seat, MemberFlags.READY);
    if (first) {
      flags.save();
      context.tokens.put(key.and(seat), new HeldToken(token.descriptor(), token.values()));
    }
    return first;
  }

  Shown showToTrustees(WindowSet members) {
    List<Descriptor> set = new ArrayList<>();
    Words total = Words.EMPTY;
    BitSet provers = new BitSet();
    for (PlanMember seat : plan.seats()) {
      if (members.contains(seat.index())) {
        HeldToken token = tokenOf(seat.index());
        set.add(token.descriptor());
        provers.set(seat.index(), token.descriptor().proves());
        total = total.plus(token.values());
      }
    }
    if (plan.plan().holderBits() > 0) {
      total = withoutBitsOf(members.withoutBits(provers), total);
    }
    List<SetPart> parts =
        SetPart.of(plan.id(), plan.route(), plan.trusteeIds(), window, set, context.service.keys());
    parts.forEach(part -> context.outbox.toTrustees(SetPart.FORMAT.encode(part)));
    return new Shown(parts.get(0).header().hash(), total);
  }

  /** Trustees leave the bits of these seats masked. */
  private Words withoutBitsOf(BitSet seats, Words total) {
    long[] left = total.array().clone();
    for (int seat : seats.stream().toArray()) {
      long[] values = tokenOf(seat).values().array();
      for (int word = left.length - plan.plan().holderBits(); word < left.length; word++) {
        left[word] -= values[word];
      }
    }
    return Words.wrap(left);
  }

  private HeldToken tokenOf(int seat) {
    return context.tokens.get(key.and(seat)).orElseThrow();
  }

  /**
   * Gives a trustee that lacks the plan all that it needs, once. Owners have paid for this window.
   */
  void remind(Bytes trustee, WindowSet members, long now) {
    if (reminded.add(trustee)) {
      context.papers.resend(plan.id(), now);
      showToTrustees(members);
      context.outbox.requestCommit();
    }
  }

  /** Notes the seats whose tags a trustee has refused. Only trustees can check those. */
  void blame(List<Integer> seats, WindowSet members) {
    seats.stream()
        .filter(seat -> seat >= 0 && members.contains(seat))
        .forEach(seat -> context.spoilers.add(plan.seats().get(seat).controller()));
  }

  /** Comes before the set is fixed. */
  void excludeSpoilers() {
    for (PlanMember seat : context.spoilers.isEmpty() ? List.<PlanMember>of() : plan.seats()) {
      if (context.spoilers.contains(seat.controller())
          && flags.set(seat.index(), MemberFlags.EXCLUDED)) {
        context
            .service
            .counters()
            .add(ServerCounters.Event.STREAMS_EXCLUDED, Refusal.INVALID_DESCRIPTOR.code(), 1);
      }
    }
    flags.save();
  }

  /** Tells controllers that still owe a token to spend nothing on it. */
  void close() {
    context.callOff(
        plan,
        window,
        seat -> flags.wasAsked(seat) && !flags.has(seat, MemberFlags.READY | MemberFlags.REFUSED));
  }

  void delete() {
    for (PlanMember seat : plan.seats()) {
      if (flags.has(seat.index(), MemberFlags.READY)) {
        context.tokens.delete(key.and(seat.index()));
      }
    }
  }
}
