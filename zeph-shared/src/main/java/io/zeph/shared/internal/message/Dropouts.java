package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Asks a light server to open one round of a plan.
 *
 * @param route repeats the plan's, so that a light server without the plan can say so
 * @param members a {@link BitSet} of the roster's indexes that have no valid report
 * @param tag an HMAC of the {@link #setHash}
 * @param withoutBits the members whose holder bits are lacking, dropouts included; null if no bits
 *     are wanted. With any lie in it, the bits' pads open nothing.
 */
@Changed(in = 2, was = Dropouts.DropoutsV1.class)
public record Dropouts(
    Bytes plan,
    String route,
    Bytes lightServer,
    Window round,
    Bytes members,
    @Nullable Bytes withoutBits,
    Bytes tag) {
  public static final Format<Dropouts> FORMAT =
      Format.of(FormatId.LIST_OF_DROPOUTS, Dropouts.class);

  record DropoutsV1(
      Bytes plan, String route, Bytes lightServer, Window round, Bytes members, Bytes tag)
      implements Frozen<Dropouts> {
    @Override
    public Dropouts upgrade() {
      return new Dropouts(plan, route, lightServer, round, members, null, tag);
    }
  }

  public static Dropouts tagged(
      Bytes plan, String route, Bytes lightServer, Window round, BitSet members, MacKey channel) {
    Bytes list = Bytes.wrap(members.toByteArray());
    return new Dropouts(plan, route, lightServer, round, list, null, Bytes.EMPTY).taggedBy(channel);
  }

  /** The same question, with the holder bits of all other members. */
  public Dropouts withBitsExcept(BitSet others, MacKey channel) {
    Bytes list = Bytes.wrap(others.toByteArray());
    return new Dropouts(plan, route, lightServer, round, members, list, tag).taggedBy(channel);
  }

  public Bytes setHash() {
    Bytes hash =
        Hashes.sha256(
            "zeph/v1/dropouts",
            plan.toArray(),
            Bytes.utf8(route).toArray(),
            round.toArray(),
            members.toArray());
    return withoutBits == null
        ? hash
        : Hashes.sha256("zeph/v1/dropouts-with-bits", hash.toArray(), withoutBits.toArray());
  }

  private Dropouts taggedBy(MacKey channel) {
    byte[] hash = setHash().toArray();
    return new Dropouts(
        plan,
        route,
        lightServer,
        round,
        members,
        withoutBits,
        Bytes.wrap(channel.hmac(hash, hash.length)));
  }
}
