package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.Since;
import io.zeph.shared.internal.wire.WireName;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** What the transformer writes once to each partition of the requests topic that needs it. */
public sealed interface Broadcast
    permits Broadcast.SignedPlan,
        Broadcast.RosterChunk,
        Broadcast.Members,
        Broadcast.Retire,
        Broadcast.Assignment,
        Broadcast.Renewals,
        Broadcast.LeftOut {

  Format<Broadcast> FORMAT = Format.of(FormatId.BROADCAST, Broadcast.class);

  /** A message whose last field is a signature, as it was before that was filled in. */
  private static byte[] withoutSignature(byte[] message, Bytes signature) {
    // Avro gives the length of an Ed25519 signature in two bytes, and of an empty one as a zero.
    int start = message.length - signature.length() - (signature.length() == 0 ? 1 : 2);
    byte[] unsigned = Arrays.copyOf(message, start + 1);
    unsigned[start] = 0;
    return unsigned;
  }

  /** An encoded {@code Plan} with the service's signature. Its roster follows in order. */
  record SignedPlan(Bytes plan, Bytes signature) implements Broadcast {
    public static final String LABEL = "zeph/v1/plan-signature";
  }

  /**
   * A piece of a roster, or of its difference from its parent's. The plan's Merkle root vouches for
   * the result, and the service's signature lets a reader store this piece before it has the rest.
   *
   * @param first how many entries and exits the earlier pieces had
   * @param seats one for each entry, or empty if the entries take the seats from {@code first} on
   * @param exits the seats of the parent's roster that become vacant
   */
  @Changed(in = 2, was = RosterChunkV1.class)
  record RosterChunk(
      Bytes plan,
      boolean difference,
      int first,
      List<RosterEntry> entries,
      List<Integer> seats,
      List<Integer> exits,
      Bytes signature)
      implements Broadcast {
    public static final String LABEL = "zeph/v1/roster-signature";

    public RosterChunk {
      if (!seats.isEmpty() && seats.size() != entries.size()) {
        throw new IllegalArgumentException("each entry has a seat, or none has");
      }
    }

    /** Of a whole roster without vacant seats. */
    public static RosterChunk signed(
        Bytes plan, int first, List<RosterEntry> entries, PrivateKeys service) {
      return new RosterChunk(plan, false, first, entries, List.of(), List.of(), Bytes.EMPTY)
          .signed(service);
    }

    public RosterChunk signed(PrivateKeys service) {
      return new RosterChunk(
          plan,
          difference,
          first,
          entries,
          seats,
          exits,
          service.sign(LABEL, signedBytes(FORMAT.encode(this))));
    }

    public int seatOf(int entry) {
      return seats.isEmpty() ? first + entry : seats.get(entry);
    }

    public int changes() {
      return entries.size() + exits.size();
    }

    /** A hash of the message that this was read from, since Ed25519 reads its input twice. */
    public Bytes signedBytes(byte[] message) {
      return Hashes.sha256(LABEL, withoutSignature(message, signature));
    }
  }

  record RosterChunkV1(Bytes plan, int first, List<RosterEntry> entries, Bytes signature)
      implements Frozen<RosterChunk> {
    @Override
    public RosterChunk upgrade() {
      return new RosterChunk(plan, false, first, entries, List.of(), List.of(), signature);
    }
  }

  /**
   * The fixed set of a window. An empty set says that no token is wanted, which frees reservations.
   *
   * @param set a {@link BitSet} of seats
   * @param tags for each addressed party, a MAC over {@link #authenticatedBytes}
   * @param provers the members whose devices prove their counts, if the plan has holder bits
   * @param attempt that of the requests which this closes, along with all earlier ones
   */
  @Changed(in = 2, was = MembersV1.class)
  record Members(
      Bytes plan, Window window, Bytes set, List<MemberTag> tags, Bytes provers, int attempt)
      implements Broadcast {
    public Members(Bytes plan, Window window, Bytes set, List<MemberTag> tags) {
      this(plan, window, set, tags, Bytes.EMPTY, 0);
    }

    /** Covers the plan, the window and the attempt too. */
    public Bytes setHash() {
      Bytes hash =
          Hashes.sha256("zeph/v1/member-set", plan.toArray(), window.toArray(), set.toArray());
      if (provers.length() > 0) {
        hash = Hashes.sha256("zeph/v1/member-set-provers", hash.toArray(), provers.toArray());
      }
      if (attempt != 0) {
        byte[] number = ByteBuffer.allocate(Integer.BYTES).putInt(attempt).array();
        hash = Hashes.sha256("zeph/v1/member-set-attempt", hash.toArray(), number);
      }
      return hash;
    }

    public static byte[] authenticatedBytes(Bytes setHash) {
      return Hashes.frame("zeph/v1/members", setHash.toArray());
    }
  }

  record MembersV1(Bytes plan, Window window, Bytes set, List<MemberTag> tags)
      implements Frozen<Members> {
    @Override
    public Members upgrade() {
      return new Members(plan, window, set, tags);
    }
  }

  record MemberTag(@WireName("controller") Bytes party, Bytes tag) {}

  /** The service's signature over a plan's id, once the plan has no window left. */
  record Retire(Bytes plan, Bytes signature) implements Broadcast {
    public static final String LABEL = "zeph/v1/plan-retired";
  }

  /**
   * A plan with trustees, and a few of its members. It is all that their parties see of the roster.
   * A party keeps the seats that it had in the plan's parent.
   *
   * @param exits the seats of the parent's roster that their parties lose
   * @param signature the service's, over {@link #signedBytes}
   */
  @Changed(in = 2, was = AssignmentV1.class)
  @WireName("Seating")
  record Assignment(
      Bytes plan,
      @WireName("places") List<RosterMember> members,
      List<Integer> exits,
      Bytes signature)
      implements Broadcast {
    public static final String LABEL = "zeph/v1/seating-signature";

    public static Assignment signed(
        Bytes plan, List<RosterMember> members, List<Integer> exits, PrivateKeys service) {
      Assignment unsigned = new Assignment(plan, members, exits, Bytes.EMPTY);
      return new Assignment(
          plan, members, exits, service.sign(LABEL, unsigned.signedBytes(FORMAT.encode(unsigned))));
    }

    /** Takes the message that this was read from. */
    public Bytes signedBytes(byte[] message) {
      return Bytes.wrap(withoutSignature(message, signature));
    }
  }

  record AssignmentV1(Bytes plan, List<RosterMember> places, Bytes signature)
      implements Frozen<Assignment> {
    @Override
    public Assignment upgrade() {
      return new Assignment(plan, places, List.of(), signature);
    }
  }

  /**
   * The roster's entry in the seat {@code member}.
   *
   * @param owner the id of the owner's keys, or empty in a plan of 0.1.0. A stream that is enrolled
   *     anew has other keys, and its token would spoil its whole batch.
   */
  @Changed(in = 2, was = RosterMemberV1.class)
  @WireName("Place")
  record RosterMember(
      int member,
      @WireName("controller") Bytes party,
      String stream,
      boolean counted,
      Bytes owner) {}

  record RosterMemberV1(int member, Bytes controller, String stream, boolean counted)
      implements Frozen<RosterMember> {
    @Override
    public RosterMember upgrade() {
      return new RosterMember(member, controller, stream, counted, Bytes.EMPTY);
    }
  }

  /**
   * Consents that replace those on a two-server roster. Their owners' signatures vouch for them.
   */
  @Since(2)
  record Renewals(Bytes plan, List<Renewal> renewals) implements Broadcast {}

  record Renewal(int member, Consent consent) {}

  /**
   * Answers the refusal {@code WITHDRAWING}: no set of this attempt at the window has these
   * members, or will have.
   *
   * @param tag the party's channel's HMAC over {@link #authenticatedBytes}
   */
  @Since(2)
  record LeftOut(
      Bytes plan, Bytes party, long windowStart, int attempt, List<Integer> members, Bytes tag)
      implements Broadcast {
    public static LeftOut answering(ReadyBatch notice, List<Integer> members, MacKey channel) {
      byte[] covered =
          new LeftOut(
                  notice.plan(),
                  notice.party(),
                  notice.windowStart(),
                  notice.attempt(),
                  members,
                  Bytes.EMPTY)
              .authenticatedBytes();
      return new LeftOut(
          notice.plan(),
          notice.party(),
          notice.windowStart(),
          notice.attempt(),
          members,
          Bytes.wrap(channel.hmac(covered, covered.length)));
    }

    public byte[] authenticatedBytes() {
      ByteBuffer numbers =
          ByteBuffer.allocate(Long.BYTES + Integer.BYTES * (1 + members.size()))
              .putLong(windowStart)
              .putInt(attempt);
      members.forEach(numbers::putInt);
      return Hashes.frame("zeph/v1/left-out", numbers.array());
    }
  }
}
