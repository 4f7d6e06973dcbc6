package io.zeph.reader;

import java.time.Instant;
import java.util.Locale;

/**
 * Time for which a reader has no values.
 *
 * @param until exclusive
 */
public record Missing(Instant from, Instant until, Reason reason) {
  /** Why. Its text is a stable code, and later releases may add others. */
  public enum Reason {
    /** No record has arrived, or not all of a tick's. A backlog can still fill it. */
    HOLE,
    /** The owner or a retention rule has deleted it. */
    DELETED,
    /** The device of that time did not encode the statistic, or sent no single readings. */
    NOT_ENCODED,
    /** Only a sum over a longer time is left. */
    ROLLED_UP,
    /** A chain starts or ends inside one of the grant's windows, where the grant has no key. */
    FINER_THAN_GRANT,
    /** The server says that there were no readings, and the grant has no key to check that. */
    UNVERIFIED,
    /** Several records claim this time, as from a cloned or restored device. */
    FORK,
    /** The answer is not what the device sent. */
    VERIFICATION_FAILED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
