package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.roster.Seats;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * What a party keeps of a roster entry once it has checked the signatures in it.
 *
 * @param ownerId the id of the keys in the owner's certificate
 * @param party the keys of whoever the entry says acts for the owner
 * @param fromMillis from when certificate and delegation both hold
 * @param untilMillis the last instant at which they do. It is the earlier of the two if a signature
 *     is bad.
 * @param credentials a hash of certificate and delegation, by which another roster finds these
 *     results
 * @param reporter the entry itself if it is of a two-server device, which the light server checks
 */
public record CheckedSeat(
    int index,
    String stream,
    boolean counted,
    String owner,
    Bytes ownerId,
    PublicKeys party,
    long fromMillis,
    long untilMillis,
    Bytes serial,
    Bytes credentials,
    @Nullable RosterEntry reporter)
    implements Seats.Occupant {

  /** A party's own seat in a plan whose roster only the trustees see. It vouches for nothing. */
  public static CheckedSeat assigned(
      int index, String stream, boolean counted, Bytes ownerId, PublicKeys party) {
    return new CheckedSeat(
        index, stream, counted, "", ownerId, party, 0, -1, Bytes.EMPTY, Bytes.EMPTY, null);
  }

  /** Takes the id of {@link #party}, which callers have at hand. */
  Bytes leaf(Bytes partyId) {
    return (reporter == null ? new RosterEntry(stream, Bytes.EMPTY, counted) : reporter)
        .leaf(owner, ownerId, partyId);
  }

  boolean holdsAt(long now, Revocations revocations) {
    return fromMillis <= now
        && now <= untilMillis
        && (revocations.lists().isEmpty() || !revocations.names(new BigInteger(serial.toArray())));
  }

  /** The same owner and delegation, for another entry. */
  CheckedSeat at(int seat, String otherStream, boolean counts) {
    return new CheckedSeat(
        seat,
        otherStream.equals(stream) ? stream : otherStream,
        counts,
        owner,
        ownerId,
        party,
        fromMillis,
        untilMillis,
        serial,
        credentials,
        null);
  }

  CheckedSeat with(PublicKeys equalParty) {
    return new CheckedSeat(
        index,
        stream,
        counted,
        owner.equals(stream) ? stream : owner,
        ownerId,
        equalParty,
        fromMillis,
        untilMillis,
        serial,
        credentials,
        reporter);
  }
}
