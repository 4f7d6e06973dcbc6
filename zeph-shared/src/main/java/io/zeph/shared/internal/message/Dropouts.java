package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.BitSet;

/**
 * Asks a light server to open one round of a plan.
 *
 * @param route repeats the plan's, so that a light server without the plan can say so
 * @param members a {@link BitSet} of the roster's indexes that have no valid report
 * @param tag an HMAC of the {@link #setHash}
 */
public record Dropouts(
    Bytes plan, String route, Bytes lightServer, Window round, Bytes members, Bytes tag) {
  public static final Format<Dropouts> FORMAT =
      Format.of(FormatId.LIST_OF_DROPOUTS, Dropouts.class);

  public static Dropouts tagged(
      Bytes plan, String route, Bytes lightServer, Window round, BitSet members, MacKey channel) {
    Bytes list = Bytes.wrap(members.toByteArray());
    byte[] hash =
        new Dropouts(plan, route, lightServer, round, list, Bytes.EMPTY).setHash().toArray();
    return new Dropouts(
        plan, route, lightServer, round, list, Bytes.wrap(channel.hmac(hash, hash.length)));
  }

  public Bytes setHash() {
    return Hashes.sha256(
        "zeph/v1/dropouts",
        plan.toArray(),
        Bytes.utf8(route).toArray(),
        round.toArray(),
        members.toArray());
  }
}
