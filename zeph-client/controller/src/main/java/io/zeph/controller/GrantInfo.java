package io.zeph.controller;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One stream's part in a view that its owner has granted.
 *
 * @param until exclusive; null for a grant without an end
 * @param releasedUntil the grantee has keys up to here. No key is released before its time is past.
 */
public record GrantInfo(
    String view,
    String stream,
    String grantee,
    List<String> attributes,
    Instant from,
    @Nullable Instant until,
    Duration resolution,
    boolean raw,
    Instant releasedUntil,
    State state) {

  /** Where a grant stands. */
  public enum State {
    /** More keys follow as time passes. */
    RUNNING,
    /** The grantee has all the keys that it will get, and can read on. */
    COMPLETE,
    /** The same, because the owner stopped it early. */
    STOPPED,
    /** The transformer no longer answers the grantee. */
    ENDED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
