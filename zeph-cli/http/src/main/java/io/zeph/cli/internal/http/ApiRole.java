package io.zeph.cli.internal.http;

import java.util.Locale;

/** What a token may do. No role includes another. */
public enum ApiRole {
  /** Sees what a daemon holds, and changes nothing. */
  READ,
  /** Starts and stops queries. What a query spends of owners' privacy budgets is never refunded. */
  LAUNCH,
  /** Registers schemas, and manages a controller's owners. */
  ADMIN,
  /** Sends encrypted history requests through a server. Owners' grants decide what can be read. */
  HISTORY,
  /** Adds owners and streams to a controller, or asks the issuer to certify. It reads nothing. */
  ENROL;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
