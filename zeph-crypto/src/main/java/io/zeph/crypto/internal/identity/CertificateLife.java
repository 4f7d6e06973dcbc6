package io.zeph.crypto.internal.identity;

import java.math.BigInteger;
import java.time.Instant;

/** The part of a verified certificate that decides whether it still holds, in few bytes. */
public final class CertificateLife {
  private final long fromMillis;
  private final long untilMillis;
  private final byte[] serial;

  public CertificateLife(Identity verified) {
    fromMillis = verified.notBefore().toEpochMilli();
    untilMillis = verified.notAfter().toEpochMilli();
    serial = verified.serial().toByteArray();
  }

  public long untilMillis() {
    return untilMillis;
  }

  /** Whether under a third of its life is left, and it is not revoked. */
  public boolean isDueForRenewal(Instant now, Revocations revocations) {
    return now.toEpochMilli() > untilMillis - (untilMillis - fromMillis) / 3
        && !revocations.names(new BigInteger(serial));
  }

  /** As {@link Trust#isCurrent}. */
  public boolean holdsAt(Instant now, Trust trust) {
    long millis = now.toEpochMilli();
    Revocations revocations = trust.revocations();
    return fromMillis <= millis
        && millis <= untilMillis
        && trust.vouchesAt(now)
        && (revocations.lists().isEmpty() || !revocations.names(new BigInteger(serial)));
  }
}
