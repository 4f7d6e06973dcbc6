package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.roster.Seats;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What a party keeps of a roster entry once it has checked the signatures in it. A controller holds
 * one for every stream of a fleet, so its hashes and names share one array.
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
  private final boolean counted;
  private final PublicKeys party;
  private final long fromMillis;
  private final long untilMillis;

  /** The ids, the stream's name and the owner's, which is left out if it is the same. */
  private final byte[] data;

  private final int streamStart;

  /** Negative if the owner's name is left out. */
  private final int ownerStart;

  private final @Nullable RosterEntry reporter;

  /** Takes keys that equal the seat's party's, and that its other seats share. */
  CheckedSeat(Stored seat, PublicKeys party) {
    this.index = seat.index();

    this.counted = seat.counted();

    this.party = party;
    this.fromMillis = seat.fromMillis();
    this.untilMillis = seat.untilMillis();
    this.reporter = seat.reporter();
    Bytes stream = Bytes.utf8(seat.stream());
    Bytes owner = Bytes.utf8(seat.owner());
    streamStart = seat.ids().length();
    ownerStart = owner.equals(stream) ? -1 : streamStart + stream.length();
    data = new byte[streamStart + stream.length() + (ownerStart < 0 ? 0 : owner.length())];
    seat.ids().copyTo(data, 0);
    stream.copyTo(data, streamStart);
    if (ownerStart >= 0) {
      owner.copyTo(data, ownerStart);
    }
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
    return text(streamStart, streamEnd());
  }

  public boolean counted() {
    return counted;
  }

  public String owner() {
    return ownerStart < 0 ? stream() : text(ownerStart, data.length);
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

  int streamHash() {
    return hash(streamStart, streamEnd());
  }

  int ownerHash() {
    return ownerStart < 0 ? streamHash() : hash(ownerStart, data.length);
  }

  long fromMillis() {
    return fromMillis;
  }

  long untilMillis() {
    return untilMillis;
  }

  /** A hash of certificate and delegation, by which another roster finds these results. */
  Bytes credentials() {
    return part(PublicKeys.ID_LENGTH, SERIAL_START);
  }

  /** Takes the id of {@link #party}, which callers have at hand. */
  Bytes leaf(Bytes partyId) {
    return (reporter == null ? new RosterEntry(stream(), Bytes.EMPTY, counted) : reporter)
        .leaf(owner(), ownerId(), partyId);
  }

  boolean holdsAt(long now, Revocations revocations) {
    return fromMillis <= now
        && now <= untilMillis
        && (revocations.lists().isEmpty()
            || !revocations.names(new BigInteger(data, SERIAL_START, streamStart - SERIAL_START)));
  }

  /** The same owner and delegation, for another entry. */
  Stored at(int seat, String otherStream, boolean counts) {
    return new Stored(
        seat,
        otherStream,
        counts,
        owner(),
        party,
        fromMillis,
        untilMillis,
        part(0, streamStart),
        null);
  }

  Stored stored() {
    return new Stored(
        index,
        stream(),
        counted,
        owner(),
        party,
        fromMillis,
        untilMillis,
        part(0, streamStart),
        reporter);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other || (other instanceof CheckedSeat that && stored().equals(that.stored()));
  }

  @Override
  public int hashCode() {
    return stored().hashCode();
  }

  private Bytes part(int from, int until) {
    return streamStart < until ? Bytes.EMPTY : Bytes.wrap(Arrays.copyOfRange(data, from, until));
  }

  private int streamEnd() {
    return ownerStart < 0 ? data.length : ownerStart;
  }

  private String text(int from, int until) {
    return new String(data, from, until - from, StandardCharsets.UTF_8);
  }

  private int hash(int from, int until) {
    int hash = 0;
    for (int at = from; at < until; at++) {
      hash = 31 * hash + data[at];
    }
    return hash;
  }
}
