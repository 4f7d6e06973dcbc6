package io.zeph.server.internal.derived;

/**
 * How far the groups that a coordinator runs for a launch have come. Neither answer is later than
 * the bound.
 */
public interface RunProgress {

  /** The start of the first window that still lacks a row. */
  long unwrittenFrom(long launch, long bound);

  /** The start of the first window that has not been opened. */
  long unopenedFrom(long launch, long bound);
}
