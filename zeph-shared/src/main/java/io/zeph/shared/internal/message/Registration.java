package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives a two-server device's key to its light server. It is part of an annotation, so the owner's
 * certificate vouches for it.
 *
 * @param lightServer the id of the one trustee that can open {@code sealedKey}
 * @param consentFromMillis since when the owner has allowed, without a break, what the policy
 *     allows of these reports now. The device knows nothing of a break.
 * @param consent null if the light server may open no round
 */
@Changed(in = 2, was = Registration.RegistrationV1.class)
public record Registration(
    Registrant device,
    Bytes lightServer,
    Bytes sealedKey,
    long consentFromMillis,
    @Nullable Consent consent) {
  /** Only a stream's last devices are registered, which bounds what it costs the servers. */
  public static final int MAX_PER_STREAM = 16;

  public static final String LABEL = "zeph/v1/report-key-envelope";

  record RegistrationV1(
      Registrant device, Bytes lightServer, Bytes sealedKey, long consentFromMillis)
      implements Frozen<Registration> {
    @Override
    public Registration upgrade() {
      return new Registration(device, lightServer, sealedKey, consentFromMillis);
    }
  }

  /** Without consent. */
  public Registration(
      Registrant device, Bytes lightServer, Bytes sealedKey, long consentFromMillis) {
    this(device, lightServer, sealedKey, consentFromMillis, null);
  }

  /** Whether a roster can carry it. */
  public boolean isModest() {
    List<String> reported = device.terms().attributes();
    return device.terms().isModest()
        && (consent == null
            || (consent.attributes().stream().distinct().count() == consent.attributes().size()
                && Set.copyOf(reported).containsAll(consent.attributes())));
  }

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
