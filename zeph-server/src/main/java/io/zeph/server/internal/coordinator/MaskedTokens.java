package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Seat;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.List;

/**
 * The tokens of one window of a plan with trustees. Each is stored until the set is fixed, since
 * its stream may still be excluded.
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
    for (Seat seat : plan.seats()) {
      if (members.contains(seat.index())) {
        HeldToken token = desk.tokens.get(key.and(seat.index())).orElseThrow();
        set.add(token.descriptor());
        total = total.plus(token.values());
      }
    }
    List<SetPart> parts =
        SetPart.of(plan.id(), plan.route(), plan.trusteeIds(), window, set, desk.service.keys());
    parts.forEach(part -> desk.post.toTrustees(SetPart.FORMAT.encode(part)));
    return new Shown(parts.get(0).header().hash(), total);
  }

  /** Drops the tokens, and tells controllers that still owe one to spend nothing on it. */
  void close() {
    desk.announce(
        plan,
        window,
        Bytes.EMPTY,
        seat -> flags.wasAsked(seat) && !flags.has(seat, SeatFlags.READY | SeatFlags.REFUSED));
    for (Seat seat : plan.seats()) {
      if (flags.has(seat.index(), SeatFlags.READY)) {
        desk.tokens.delete(key.and(seat.index()));
      }
    }
  }
}
