package io.zeph.server.internal.runtime;

import java.util.Locale;

/** Why a message is rejected. docs/troubleshooting.md has the remedies. */
public enum Rejection {
  MALFORMED,
  TOO_LARGE,
  WRONG_PARTITION,
  UNKNOWN_STREAM,
  UNKNOWN_EPOCH,
  OUTSIDE_EPOCH,
  FORGED,
  UNTRUSTED_CERTIFICATE,
  STREAM_TAKEN,
  FROM_THE_FUTURE,
  FLOOD,
  UNKNOWN_PLAN,
  WRONG_SET,
  REPLAYED,
  TOO_MANY_STREAMS,
  OTHER_SENSOR;

  public String code() {
    return name().toLowerCase(Locale.ROOT);
  }
}
