package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import java.nio.charset.StandardCharsets;

/**
 * A stream on a plan's roster.
 *
 * @param certificate names the stream's owner and the keys of its controller
 * @param counted false if the owner made something public that the plan reads, and so hides nobody
 */
public record RosterEntry(String stream, Bytes certificate, boolean counted) {
  /** This entry's leaf of the roster's Merkle tree. */
  public Bytes leaf(String owner, Bytes controller) {
    return Hashes.sha256(
        "zeph/v1/roster-leaf",
        stream.getBytes(StandardCharsets.UTF_8),
        owner.getBytes(StandardCharsets.UTF_8),
        controller.toArray(),
        new byte[] {(byte) (counted ? 1 : 0)});
  }
}
