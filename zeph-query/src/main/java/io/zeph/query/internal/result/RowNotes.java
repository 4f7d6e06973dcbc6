package io.zeph.query.internal.result;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The values of a row's {@link Note}s.
 *
 * @param expected how many could have contributed; null for a window that ended before the launch
 * @param retryUntil until when, in epoch milliseconds, a later row can follow without a RETRY
 * @param revision how many rows the window and group had before this one
 */
public record RowNotes(@Nullable Integer expected, @Nullable Long retryUntil, int revision) {
  @Nullable Object valueOf(Note note) {
    return switch (note) {
      case EXPECTED -> expected == null ? null : Long.valueOf(expected);
      case RETRY_UNTIL -> retryUntil == null ? null : Instant.ofEpochMilli(retryUntil);
      case REVISION -> Long.valueOf(revision);
    };
  }
}
