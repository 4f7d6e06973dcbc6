package io.zeph.controller.internal.trustee.core;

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

  default void close() {}
}
