package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;

/**
 * The device whose reports count for a seat of a two-server plan.
 *
 * @param commitment to its key, and {@code offset} from the light server's, both from its receipt
 * @param registration what that receipt answers; empty in a plan of release 0.1.0
 * @param consent the id of the one on the roster, or empty
 */
@Changed(in = 2, was = Reporter.ReporterV1.class)
public record Reporter(
    int epoch, Bytes commitment, Bytes offset, Bytes registration, Bytes consent) {
  record ReporterV1(int epoch, Bytes commitment, Bytes offset) implements Frozen<Reporter> {
    @Override
    public Reporter upgrade() {
      return new Reporter(epoch, commitment, offset);
    }
  }

  /** With only what it takes to verify and add up reports. */
  public Reporter(int epoch, Bytes commitment, Bytes offset) {
    this(epoch, commitment, offset, Bytes.EMPTY, Bytes.EMPTY);
  }
}
