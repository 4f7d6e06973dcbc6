package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * A stream on a plan's roster.
 *
 * @param certificate names the stream's owner and the keys of its controller
 * @param counted false if the owner made something public that the plan reads, and so hides nobody
 * @param device null unless the plan is under two-server
 * @param consent of a two-server device's owner. It is no part of the leaf, so that its renewal
 *     needs no new plan.
 */
@Changed(in = 2, was = RosterEntry.RosterEntryV1.class)
public record RosterEntry(
    String stream,
    Bytes certificate,
    boolean counted,
    @Nullable Registrant device,
    @Nullable Consent consent) {
  record RosterEntryV1(
      String stream, Bytes certificate, boolean counted, @Nullable Registrant device)
      implements Frozen<RosterEntry> {
    @Override
    public RosterEntry upgrade() {
      return new RosterEntry(stream, certificate, counted, device, null);
    }
  }

  public RosterEntry(String stream, Bytes certificate, boolean counted) {
    this(stream, certificate, counted, null, null);
  }

  /** This entry's leaf of the roster's Merkle tree. */
  public Bytes leaf(String owner, Bytes controller) {
    return Hashes.sha256(
        "zeph/v1/roster-leaf",
        stream.getBytes(StandardCharsets.UTF_8),
        owner.getBytes(StandardCharsets.UTF_8),
        controller.toArray(),
        new byte[] {(byte) (counted ? 1 : 0)},
        device == null ? new byte[0] : device.name(owner, stream));
  }
}
