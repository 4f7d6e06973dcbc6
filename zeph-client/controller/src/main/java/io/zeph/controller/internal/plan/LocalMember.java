package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.plan.CheckedSeat;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Window;

/** A seat of a roster, whose stream this host has and whose party acts for that stream's owner. */
public record LocalMember(Participant participant, CheckedSeat seat, OwnedStream stream) {
  public HeldPlan plan() {
    return participant.plan();
  }

  public HostedOwner owner() {
    return stream.owner();
  }

  public int index() {
    return seat.index();
  }

  /** Whether the roster counts it towards the floor. */
  public boolean counted() {
    return seat.counted();
  }

  /**
   * Whether the stream has released some of a window's time, under any plan of this group and
   * query.
   */
  public boolean hasAnswered(Window window) {
    return owner().account().hasAnswered(stream.name(), plan().series(), window);
  }

  /** Its leaf of the roster's Merkle tree, from what this host itself knows. */
  public Bytes leaf() {
    return new RosterEntry(stream.name(), Bytes.EMPTY, counted())
        .leaf(owner().name(), owner().id(), participant.party().id());
  }
}
