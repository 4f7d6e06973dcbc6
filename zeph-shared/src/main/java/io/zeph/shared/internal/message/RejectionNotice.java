package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.nio.ByteBuffer;

/**
 * Tells a controller that the transformer has rejected a message about one of its streams.
 *
 * @param controller the id of the owner's keys
 * @param version of the annotation that was set aside, {@link #RECORD} or {@link #ORDER}
 * @param signature the service's, over {@link #signedBytes}
 */
public record RejectionNotice(
    Bytes controller, String stream, long version, String reason, long atMillis, Bytes signature) {
  public static final Format<RejectionNotice> FORMAT =
      Format.of(FormatId.REJECTION_NOTICE, RejectionNotice.class);
  public static final String LABEL = "zeph/v1/rejection-notice";

  /** In place of a version: it was a device's record or report. */
  public static final long RECORD = -1;

  /** In place of a version: it was an owner's order about history. */
  public static final long ORDER = -2;

  public RejectionNotice signed(String deployment, PrivateKeys service) {
    return new RejectionNotice(
        controller,
        stream,
        version,
        reason,
        atMillis,
        service.sign(LABEL, signedBytes(deployment)));
  }

  public Bytes signedBytes(String deployment) {
    return Bytes.of(
        Hashes.frame(
            deployment,
            controller.toArray(),
            Bytes.utf8(stream).toArray(),
            Bytes.utf8(reason).toArray(),
            ByteBuffer.allocate(2 * Long.BYTES).putLong(version).putLong(atMillis).array()));
  }
}
