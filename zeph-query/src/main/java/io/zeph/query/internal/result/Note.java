package io.zeph.query.internal.result;

import java.util.Locale;

/** A field that tells how complete a window's row is, or whether another can follow it. */
public enum Note {
  EXPECTED,
  RETRY_UNTIL,
  REVISION;

  public String field() {
    return name().toLowerCase(Locale.ROOT);
  }
}
