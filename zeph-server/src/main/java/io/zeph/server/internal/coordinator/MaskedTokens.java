package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Seat;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Counters;
import io.zeph.server.internal.runtime.Key;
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

  private final Desk desk;
  private final LivePlan plan;
  private final Window window;
  private final Key key;
  private final SeatFlags flags;
  private final Set<Bytes> reminded = new HashSet<>();

  MaskedTokens(Desk desk, LivePlan plan, Window window, Key key, SeatFlags flags) {
    this.desk = desk;
    this.plan = plan;
    this.window = window;
    this.key = key;
    this.flags = flags;
  }

  /** Keeps a seat's first token, which stands for its READY. Returns whether it was the first. */
  boolean add(MaskedToken token) {
    int seat = token.descriptor().member();
    boolean first = flags.set(seat, SeatFlags.READY);
    if (first) {
      flags.save();
      desk.tokens.put(key.and(seat), new HeldToken(token.descriptor(), token.values()));
    }
    return first;
  }

  Shown showToTrustees(Membership members) {
    List<Descriptor> set = new ArrayList<>();
    Words total = Words.EMPTY;
    BitSet provers = new BitSet();
    for (Seat seat : plan.seats()) {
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
        SetPart.of(plan.id(), plan.route(), plan.trusteeIds(), window, set, desk.service.keys());
    parts.forEach(part -> desk.post.toTrustees(SetPart.FORMAT.encode(part)));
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
    return desk.tokens.get(key.and(seat)).orElseThrow();
  }

  /**
   * Gives a trustee that lacks the plan all that it needs, once. Owners have paid for this window.
   */
  void remind(Bytes trustee, Membership members, long now) {
    if (reminded.add(trustee)) {
      desk.papers.resend(plan.id(), now);
      showToTrustees(members);
      desk.post.hurry();
    }
  }

  /** Notes the seats whose tags a trustee has refused. Only trustees can check those. */
  void blame(List<Integer> seats, Membership members) {
    seats.stream()
        .filter(seat -> seat >= 0 && members.contains(seat))
        .forEach(seat -> desk.spoilers.add(plan.seats().get(seat).controller()));
  }

  /** Comes before the set is fixed. */
  void excludeSpoilers() {
    for (Seat seat : desk.spoilers.isEmpty() ? List.<Seat>of() : plan.seats()) {
      if (desk.spoilers.contains(seat.controller())
          && flags.set(seat.index(), SeatFlags.EXCLUDED)) {
        desk.service
            .counters()
            .add(Counters.Event.STREAMS_EXCLUDED, Refusal.INVALID_DESCRIPTOR.code(), 1);
      }
    }
    flags.save();
  }

  /** Tells controllers that still owe a token to spend nothing on it. */
  void close() {
    desk.callOff(
        plan,
        window,
        seat -> flags.wasAsked(seat) && !flags.has(seat, SeatFlags.READY | SeatFlags.REFUSED));
  }

  void delete() {
    for (Seat seat : plan.seats()) {
      if (flags.has(seat.index(), SeatFlags.READY)) {
        desk.tokens.delete(key.and(seat.index()));
      }
    }
  }
}
