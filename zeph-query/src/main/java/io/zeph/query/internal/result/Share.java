package io.zeph.query.internal.result;

/** How much of a source's row went into a derived one. */
public enum Share {
  ALL,

  /** Some of the values that were wanted are suppressed. */
  SOME,
  NONE,

  /** The query does not select the row, so nothing is missing. */
  UNWANTED;

  public static Share of(boolean anyUsed, boolean anyLacking) {
    if (!anyLacking) {
      return ALL;
    }
    return anyUsed ? SOME : NONE;
  }
}
