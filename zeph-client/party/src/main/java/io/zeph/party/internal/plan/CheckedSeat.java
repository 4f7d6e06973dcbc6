package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.roster.Seats;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What a party keeps of a roster entry once it has checked the signatures in it. A controller holds
 * one for every stream of a fleet, so its hashes share one array.
 */
public final class CheckedSeat implements Seats.Occupant {
  static final int CREDENTIALS_LENGTH = 16;
  private static final int SERIAL_START = PublicKeys.ID_LENGTH + CREDENTIALS_LENGTH;

  /**
   * A seat as the ledger has it.
   *
   * @param party the keys of whoever the entry says acts for the owner
   * @param fromMillis from when certificate and delegation both hold
   * @param untilMillis the last instant at which they do. It is the earlier of the two if a
   *     signature is bad.
   * @param ids the id of the keys in the owner's certificate, the {@link #credentials}, and the
   *     certificate's serial number
   * @param reporter the entry itself if it is of a two-server device, which the light server checks
   */
  record Stored(
      int index,
      String stream,
      boolean counted,
      String owner,
      PublicKeys party,
      long fromMillis,
      long untilMillis,
      Bytes ids,
      @Nullable RosterEntry reporter) {}

  private final int index;
  private final String stream;
  private final boolean counted;
  private final String owner;
  private final PublicKeys party;
  private final long fromMillis;
  private final long untilMillis;
  private final byte[] ids;
  private final @Nullable RosterEntry reporter;

  /** Takes keys that equal the seat's party's, and that its other seats share. */
  CheckedSeat(Stored seat, PublicKeys party) {
    this.index = seat.index();
    this.stream = seat.stream();
    this.counted = seat.counted();
    this.owner = seat.owner().equals(stream) ? stream : seat.owner();
    this.party = party;
    this.fromMillis = seat.fromMillis();
    this.untilMillis = seat.untilMillis();
    this.ids = seat.ids().toArray();
    this.reporter = seat.reporter();
  }

  /** A party's own seat in a plan whose roster only the trustees see. It vouches for nothing. */
  public static CheckedSeat assigned(
      int index, String stream, boolean counted, Bytes ownerId, PublicKeys party) {
    return new CheckedSeat(
        new Stored(index, stream, counted, "", party, 0, -1, ownerId, null), party);
  }

  static Bytes ids(Identity owner, Bytes credentials) {
    byte[] serial = owner.serial().toByteArray();
    return Bytes.wrap(
        ByteBuffer.allocate(SERIAL_START + serial.length)
            .put(owner.keys().id().asBuffer())
            .put(credentials.asBuffer())
            .position(SERIAL_START)
            .put(serial)
            .array());
  }

  @Override
  public int index() {
    return index;
  }

  public String stream() {
    return stream;
  }

  public boolean counted() {
    return counted;
  }

  public String owner() {
    return owner;
  }

  public Bytes ownerId() {
    return part(0, PublicKeys.ID_LENGTH);
  }

  public PublicKeys party() {
    return party;
  }

  public @Nullable RosterEntry reporter() {
    return reporter;
  }

  /** A hash of certificate and delegation, by which another roster finds these results. */
  Bytes credentials() {
    return part(PublicKeys.ID_LENGTH, SERIAL_START);
  }

  /** Takes the id of {@link #party}, which callers have at hand. */
  Bytes leaf(Bytes partyId) {
    return (reporter == null ? new RosterEntry(stream, Bytes.EMPTY, counted) : reporter)
        .leaf(owner, ownerId(), partyId);
  }

  boolean holdsAt(long now, Revocations revocations) {
    return fromMillis <= now
        && now <= untilMillis
        && (revocations.lists().isEmpty()
            || !revocations.names(new BigInteger(ids, SERIAL_START, ids.length - SERIAL_START)));
  }

  /** The same owner and delegation, for another entry. */
  Stored at(int seat, String otherStream, boolean counts) {
    return new Stored(
        seat,
        otherStream.equals(stream) ? stream : otherStream,
        counts,
        owner,
        party,
        fromMillis,
        untilMillis,
        Bytes.wrap(ids),
        null);
  }

  Stored stored() {
    return new Stored(
        index, stream, counted, owner, party, fromMillis, untilMillis, Bytes.wrap(ids), reporter);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CheckedSeat that && stored().equals(that.stored());
  }

  @Override
  public int hashCode() {
    return stored().hashCode();
  }

  private Bytes part(int from, int until) {
    return ids.length < until ? Bytes.EMPTY : Bytes.wrap(Arrays.copyOfRange(ids, from, until));
  }
}
