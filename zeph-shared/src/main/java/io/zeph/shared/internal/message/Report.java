package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;

/**
 * A two-server device's one message for a round, with an HMAC tag under the epoch's ingest key.
 *
 * @param sealed the ciphertexts and their proofs, which the light server must not see
 */
public record Report(String stream, int epoch, Window round, Bytes sealed) {
  public static final Format<Report> FORMAT = Format.of(FormatId.REPORT, Report.class);
  public static final String LABEL = "zeph/v1/report-envelope";

  /** What the seal and the proofs are bound to. */
  public static Bytes context(String deployment, String stream, int epoch, Window round) {
    return Hashes.sha256(
        LABEL, Annotation.ingestKeyContext(deployment, stream, epoch).toArray(), round.toArray());
  }
}
