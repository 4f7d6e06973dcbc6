package io.zeph.controller.internal.trustee.core;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.Consent;
import java.util.HashMap;
import java.util.Map;

/** An owner as a light server knows it from one certificate. It is kept from plan to plan. */
public final class CachedPeer {
  private final Identity identity;
  private final Bytes keysId;

  private boolean authentic;

  /** The id of the last good consent for each stream. */
  private final Map<String, Bytes> consents = new HashMap<>(2);

  /** Throws {@link IllegalArgumentException} if the certificate cannot be read. */
  public CachedPeer(Bytes certificate, PartyContext context) {
    Identity known;
    try {
      known = context.verify(certificate, Role.OWNER);
      authentic = true;
    } catch (UntrustedException e) {
      known = Trust.parseUnverified(certificate);
    }
    identity = known;
    keysId = known.keys().id();
  }

  public Bytes keysId() {
    return keysId;
  }

  /** What the certificate claims. */
  public Identity identity() {
    return identity;
  }

  public synchronized boolean hasSigned(
      String stream, Consent consent, Bytes registration, Bytes lightServer) {
    Bytes id = consent.id(registration, lightServer);
    boolean signed =
        id.equals(consents.get(stream))
            || consent.isSignedBy(identity.keys(), registration, lightServer);
    if (signed) {
      consents.put(stream, id);
    }
    return signed;
  }

  public boolean isCertified(PartyContext context) {
    // A certificate that was refused may only have been early.
    authentic = authentic || context.trusts(identity.certificate(), Role.OWNER);
    return authentic && context.isCurrent(identity);
  }
}
