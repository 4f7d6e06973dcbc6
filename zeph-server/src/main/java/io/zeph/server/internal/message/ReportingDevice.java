package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.WireName;

/**
 * The device whose reports count for a member of a two-server plan.
 *
 * @param commitment to its key, and {@code offset} from the light server's, both from its receipt
 * @param registration what that receipt answers; empty in a plan of release 0.1.0
 * @param consent the id of the one on the roster, or empty
 */
@Changed(in = 2, was = ReportingDevice.ReporterV1.class)
@WireName("Reporter")
public record ReportingDevice(
    int epoch, Bytes commitment, Bytes offset, Bytes registration, Bytes consent) {
  record ReporterV1(int epoch, Bytes commitment, Bytes offset) implements Frozen<ReportingDevice> {
    @Override
    public ReportingDevice upgrade() {
      return new ReportingDevice(epoch, commitment, offset);
    }
  }

  /** With only what it takes to verify and add up reports. */
  public ReportingDevice(int epoch, Bytes commitment, Bytes offset) {
    this(epoch, commitment, offset, Bytes.EMPTY, Bytes.EMPTY);
  }
}
