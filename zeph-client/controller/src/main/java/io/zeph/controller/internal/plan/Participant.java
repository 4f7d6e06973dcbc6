package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.owner.HostedParty;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.party.internal.plan.CheckedSeat;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One of the host's parties in one plan. */
public final class Participant {
  private final HeldPlan plan;
  private final HostedParty party;
  private final int number;
  private @Nullable MacKey channel;
  private int[] seats = new int[0];
  private boolean asked;

  Participant(HeldPlan plan, HostedParty party, int number) {
    this.plan = plan;
    this.party = party;
    this.number = number;
  }

  public HeldPlan plan() {
    return plan;
  }

  public HostedParty party() {
    return party;
  }

  /** Tells it from the plan's other participants. */
  public int number() {
    return number;
  }

  /** The key that authenticates this plan's messages between the party and the service. */
  public MacKey channel() {
    if (channel == null) {
      channel = party.channel(plan.context.service(), plan.id());
    }
    return channel;
  }

  /** Every seat that names this party, whether it has the stream or not, in rising order. */
  public IntStream seats() {
    return Arrays.stream(seats);
  }

  public int seatCount() {
    return seats.length;
  }

  public boolean hasSeat(int index) {
    CheckedSeat seat = plan.seats().find(index);
    return seat != null && seat.party().equals(party.publicKeys());
  }

  /** Null unless the seat names this party, and a stream of an owner for whom it acts. */
  public @Nullable LocalMember member(int index) {
    asked = true;
    OwnedStream stream = hasSeat(index) ? streamIn(index) : null;
    return stream == null ? null : new LocalMember(this, plan.seats().get(index), stream);
  }

  /** Why a seat in a window's set gets no answer, if it has no reservation. */
  public Refusal refusalWithoutClaim(int index, Window window) {
    LocalMember local = member(index);
    return local != null && local.hasAnswered(window)
        ? Refusal.ALREADY_ANSWERED
        : Refusal.NOT_RESERVED;
  }

  /** Whether a request may rest on its seats, new or read from the ledger. */
  boolean wasAsked() {
    return asked;
  }

  /** Takes one of its seats. Null unless it acts for that stream's owner. */
  @Nullable OwnedStream streamIn(int index) {
    OwnedStream stream = plan.owners.findStream(plan.seats().get(index).stream()).orElse(null);
    return stream != null && party.actsFor(stream.owner()) ? stream : null;
  }

  void setSeats(int[] indexes) {
    seats = indexes;
  }
}
