package io.zeph.controller.internal.trustee;

import io.zeph.controller.internal.Context;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.crypto.internal.mask.TrusteeKey;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A controller as a trustee knows it from one certificate. It is kept from plan to plan. */
final class Acquaintance {
  private final Identity identity;
  private final @Nullable Secret agreed;
  private boolean authentic;

  /** Throws {@link IllegalArgumentException} if the certificate cannot be read. */
  Acquaintance(Bytes certificate, PrivateKeys trustee, Context context) {
    Identity known;
    try {
      known = context.verify(certificate, Role.OWNER);
      authentic = true;
    } catch (UntrustedException e) {
      known = Trust.parseUnverified(certificate);
    }
    identity = known;
    agreed = trustee.tryAgreeAll(List.of(identity.keys())).get(0).orElse(null);
  }

  /** What the certificate claims. */
  Identity identity() {
    return identity;
  }

  /** Empty if the controller's key has low order. */
  Optional<TrusteeKey> key(Bytes plan, PublicKeys trustee) {
    return Optional.ofNullable(agreed)
        .map(secret -> new TrusteeKey(secret, plan, identity.keys(), trustee));
  }

  boolean isCertified(Context context) {
    // A certificate that was refused may only have been early.
    authentic = authentic || context.trusts(identity.certificate(), Role.OWNER);
    return authentic && context.isCurrent(identity);
  }
}
