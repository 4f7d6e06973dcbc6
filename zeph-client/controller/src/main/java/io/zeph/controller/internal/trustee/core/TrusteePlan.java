package io.zeph.controller.internal.trustee.core;

import java.util.OptionalLong;

/** A plan as a {@link TrusteeProtocol} holds it. */
public interface TrusteePlan {
  /** The streams on its roster. */
  int size();

  /** The distinct owners on its roster, unless the trustee counts those by their certificates. */
  default int owners() {
    return 0;
  }

  /** A new revocation list has come, so anything remembered about certificates is out of date. */
  default void recheckCertificates() {}

  /** When the first of its members' running consents expires, if its protocol has any. */
  default OptionalLong consentExpiry() {
    return OptionalLong.empty();
  }

  default void close() {}
}
