package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.WireName;
import java.util.List;

/**
 * What a grant allows, as the transformer sees it.
 *
 * @param view the owner's name for the grants of several streams that belong together
 * @param rawAttributes those whose single readings it opens
 * @param resolution in ticks; above 1, the grant opens envelopes and no tick's keys
 * @param keysHash vouches for the sealed keys, which travel beside it
 */
@WireName("Terms")
public record GrantTerms(
    Bytes id,
    String view,
    PublicKeys grantee,
    List<Bytes> columns,
    List<String> rawAttributes,
    TickRange range,
    long resolution,
    Bytes keysHash) {
  public static final int MAX_PER_STREAM = 500;
  public static final int ID_LENGTH = 16;

  public GrantTerms {
    if (id.length() != ID_LENGTH || !Names.isValid(view) || resolution < 1) {
      throw new IllegalArgumentException("a grant needs an id, a view and a resolution");
    }
  }

  public static Bytes hash(Bytes sealedKeys) {
    return Hashes.sha256("zeph/v1/grant-keys-hash", sealedKeys.toArray());
  }
}
