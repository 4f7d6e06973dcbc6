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
 * @param readable the time that those keys open, oldest first. A window in which the device was
 *     replaced is left out. Keys open only what the device has sent and nobody has deleted.
 * @param upcoming the time that later keys will open
 * @param nextKeysAt when the first of that time is past, so that its keys follow within about a
 *     minute; null if there is none, or while the owner's certificate is not valid
 * @param stopPoint where a stop at this moment would cut the grant; null unless it is running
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
    State state,
    List<Span> readable,
    List<Span> upcoming,
    @Nullable Instant nextKeysAt,
    @Nullable Instant stopPoint) {
  /** One that says nothing of what its keys open. */
  public GrantInfo(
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
    this(
        view,
        stream,
        grantee,
        attributes,
        from,
        until,
        resolution,
        raw,
        releasedUntil,
        state,
        List.of(),
        List.of(),
        null,
        null);
  }

  /**
   * A time in which a grant opens the same things throughout.
   *
   * @param until exclusive; null if it has no end
   * @param attributes those of the grant that the device of that time has
   * @param rawAttributes those whose single readings open too: the grant allows them, and that
   *     device sends them
   * @param perEvent whether that device sends a record for each reading and the grant opens each
   *     record, so that its totals show single readings too
   */
  public record Span(
      Instant from,
      @Nullable Instant until,
      List<String> attributes,
      List<String> rawAttributes,
      boolean perEvent) {}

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
