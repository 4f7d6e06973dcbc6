package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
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
        Broadcast.Renewals {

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
   * Entries from the index {@code first} on. The plan's Merkle root vouches for them all, and the
   * service's signature lets a reader store these before it has the rest.
   */
  record RosterChunk(Bytes plan, int first, List<RosterEntry> entries, Bytes signature)
      implements Broadcast {
    public static final String LABEL = "zeph/v1/roster-signature";

    public static RosterChunk signed(
        Bytes plan, int first, List<RosterEntry> entries, PrivateKeys service) {
      RosterChunk unsigned = new RosterChunk(plan, first, entries, Bytes.EMPTY);
      return new RosterChunk(
          plan, first, entries, service.sign(LABEL, unsigned.signedBytes(FORMAT.encode(unsigned))));
    }

    /** A hash of the message that this was read from, since Ed25519 reads its input twice. */
    public Bytes signedBytes(byte[] message) {
      return Hashes.sha256(LABEL, withoutSignature(message, signature));
    }
  }

  /**
   * The fixed set of a window. An empty set says that no token is wanted, which frees reservations.
   *
   * @param set a {@link BitSet} of roster indexes
   * @param tags for each addressed controller, a MAC over {@link #authenticatedBytes}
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

  record MemberTag(Bytes controller, Bytes tag) {}

  /** The service's signature over a plan's id, once the plan has no window left. */
  record Retire(Bytes plan, Bytes signature) implements Broadcast {
    public static final String LABEL = "zeph/v1/plan-retired";
  }

  /**
   * A plan with trustees, and a few of its members. It is all that their controllers see of the
   * roster.
   *
   * @param signature the service's, over {@link #signedBytes}
   */
  @WireName("Seating")
  record Assignment(Bytes plan, @WireName("places") List<RosterMember> members, Bytes signature)
      implements Broadcast {
    public static final String LABEL = "zeph/v1/seating-signature";

    public static Assignment signed(Bytes plan, List<RosterMember> members, PrivateKeys service) {
      Assignment unsigned = new Assignment(plan, members, Bytes.EMPTY);
      return new Assignment(
          plan, members, service.sign(LABEL, unsigned.signedBytes(FORMAT.encode(unsigned))));
    }

    /** Takes the message that this was read from. */
    public Bytes signedBytes(byte[] message) {
      return Bytes.wrap(withoutSignature(message, signature));
    }
  }

  /** The roster's entry with the index {@code member}. */
  @WireName("Place")
  record RosterMember(int member, Bytes controller, String stream, boolean counted) {}

  /**
   * Consents that replace those on a two-server roster. Their owners' signatures vouch for them.
   */
  @Since(2)
  record Renewals(Bytes plan, List<Renewal> renewals) implements Broadcast {}

  record Renewal(int member, Consent consent) {}
}
