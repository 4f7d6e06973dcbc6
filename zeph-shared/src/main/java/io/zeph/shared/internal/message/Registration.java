package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;

/**
 * Gives a two-server device's key to its light server. It is part of an annotation, so the owner's
 * certificate vouches for it.
 *
 * @param lightServer the id of the one trustee that can open {@code sealedKey}
 * @param consentFromMillis since when the owner has allowed, without a break, what the policy
 *     allows of these reports now. The device knows nothing of a break.
 */
public record Registration(
    Registrant device, Bytes lightServer, Bytes sealedKey, long consentFromMillis) {
  /** Only a stream's last devices are registered, which bounds what it costs the servers. */
  public static final int MAX_PER_STREAM = 16;

  public static final String LABEL = "zeph/v1/report-key-envelope";

  /**
   * Binds a sealed key, so that nobody can register it again as another's or on other terms. It
   * holds all that the light server's key depends on, so it also tells whether a receipt is stale.
   */
  public static Bytes context(
      String deployment, String owner, Bytes ownerKeysId, String stream, Registrant device) {
    return Hashes.sha256(
        LABEL, Bytes.utf8(deployment).toArray(), ownerKeysId.toArray(), device.name(owner, stream));
  }
}
