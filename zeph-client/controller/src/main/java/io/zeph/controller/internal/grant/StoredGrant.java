package io.zeph.controller.internal.grant;

import io.zeph.controller.GrantInfo;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.WireName;
import java.util.List;

/**
 * One stream's part in a view, as the ledger keeps it. It holds no key.
 *
 * @param range as the owner wants it; it ends at {@link TickRange#END} if it has no end
 * @param released the tick up to which keys are out
 */
@WireName("Share")
record StoredGrant(
    Bytes id,
    String owner,
    String view,
    String stream,
    PublicKeys grantee,
    List<String> attributes,
    TickRange range,
    long resolution,
    boolean raw,
    long released,
    GrantInfo.State state) {
  static final Format<StoredGrant> FORMAT = Format.of(FormatId.SHARE, StoredGrant.class);

  StoredGrant with(long releasedUntil, GrantInfo.State next) {
    return new StoredGrant(
        id, owner, view, stream, grantee, attributes, range, resolution, raw, releasedUntil, next);
  }

  /** Gives no keys beyond a tick, or beyond those that are out already. */
  StoredGrant stoppedAt(long tick) {
    TickRange shorter = new TickRange(range.from(), releasableAt(tick));
    return new StoredGrant(
        id,
        owner,
        view,
        stream,
        grantee,
        attributes,
        shorter,
        resolution,
        raw,
        released,
        GrantInfo.State.STOPPED);
  }

  boolean hasKeysToCome() {
    return state != GrantInfo.State.ENDED && released < range.until();
  }

  /** The ticks whose keys the grantee has, or will get. */
  TickRange reach() {
    return hasKeysToCome() ? range : new TickRange(range.from(), released);
  }

  /** This grant, once the keys up to a tick are out. */
  StoredGrant releasedUntil(long tick) {
    boolean done = tick == range.until() && state == GrantInfo.State.RUNNING;
    return with(tick, done ? GrantInfo.State.COMPLETE : state);
  }

  /** How far its keys may go, once the window that ends at a border is past. */
  long releasableAt(long border) {
    return Math.max(released, Math.min(range.until(), border));
  }

  /** Whether this stored grant is what a new draft asks for, and is neither stopped nor ended. */
  boolean fulfils(StoredGrant draft) {
    return (state == GrantInfo.State.RUNNING || state == GrantInfo.State.COMPLETE)
        && stream.equals(draft.stream)
        && grantee.equals(draft.grantee)
        && attributes.equals(draft.attributes)
        && range.equals(draft.range)
        && resolution == draft.resolution
        && raw == draft.raw;
  }
}
