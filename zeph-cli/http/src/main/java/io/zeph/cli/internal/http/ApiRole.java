package io.zeph.cli.internal.http;

import java.util.Locale;

/** What a token may do. No role includes another. */
public enum ApiRole {
  /** Sees what a daemon holds, and changes nothing. */
  READ,
  /** Starts and stops queries, which spend what cannot be refunded. */
  LAUNCH,
  /** Registers schemas, and manages a controller's owners. */
  ADMIN,
  /** Passes sealed questions about history through a server. What they open is up to grants. */
  HISTORY;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
