package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.roster.Seats;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.WireName;
import org.jspecify.annotations.Nullable;

/**
 * A roster entry, with what its certificate and delegation say.
 *
 * @param index its seat
 * @param party the id of {@code keys}, which are those of whoever acts for the owner
 * @param reporter null unless the plan is under two-server
 * @param hides whether the stream can give holder bits. One that is not counted can if the plan
 *     reads several attributes, since its owner may hide some of them at any time.
 * @param since tells the plan that brought this entry from all others
 */
@Changed(in = 2, was = PlanMember.PlanMemberV1.class)
@WireName("Seat")
public record PlanMember(
    int index,
    String stream,
    String owner,
    @WireName("controller") Bytes party,
    PublicKeys keys,
    boolean counted,
    @Nullable ReportingDevice reporter,
    boolean hides,
    long since)
    implements Seats.Occupant {
  record PlanMemberV1(
      int index,
      String stream,
      String owner,
      Bytes controller,
      PublicKeys keys,
      boolean counted,
      @Nullable ReportingDevice reporter)
      implements Frozen<PlanMember> {
    @Override
    public PlanMember upgrade() {
      return new PlanMember(index, stream, owner, controller, keys, counted, reporter, counted, 0);
    }
  }

  /** An equal member that shares its party's keys with another of that party, to save memory. */
  public PlanMember sharingPartyWith(PlanMember other) {
    return new PlanMember(
        index,
        stream,
        owner.equals(stream) ? stream : owner,
        other.party,
        other.keys,
        counted,
        reporter,
        hides,
        since);
  }
}
