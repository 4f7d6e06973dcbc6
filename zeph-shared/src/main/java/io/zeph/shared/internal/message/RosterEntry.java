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
 * @param certificate names the stream's owner and its keys
 * @param counted false if the owner made something public that the plan reads, and so hides nobody
 * @param device null unless the plan is under two-server
 * @param consent of a two-server device's owner. It is no part of the leaf, so that its renewal
 *     needs no new plan.
 * @param delegation null if the owner is its own party
 */
@Changed(in = 2, was = RosterEntry.RosterEntryV1.class)
public record RosterEntry(
    String stream,
    Bytes certificate,
    boolean counted,
    @Nullable Registrant device,
    @Nullable Consent consent,
    @Nullable Delegation delegation) {
  private static final int DELEGATION_BYTES = 160;

  record RosterEntryV1(
      String stream, Bytes certificate, boolean counted, @Nullable Registrant device)
      implements Frozen<RosterEntry> {
    @Override
    public RosterEntry upgrade() {
      return new RosterEntry(stream, certificate, counted, device, null, null);
    }
  }

  public RosterEntry(String stream, Bytes certificate, boolean counted) {
    this(stream, certificate, counted, null, null, null);
  }

  public RosterEntry with(@Nullable Delegation given) {
    return new RosterEntry(stream, certificate, counted, device, consent, given);
  }

  /** This entry's leaf of the roster's Merkle tree. */
  public Bytes leaf(String owner, Bytes ownerId) {
    return leaf(owner, ownerId, delegation == null ? ownerId : delegation.party().id());
  }

  /**
   * The same, with the id of the party that the owner has delegated to, or else the owner's own.
   */
  public Bytes leaf(String owner, Bytes ownerId, Bytes party) {
    Bytes own =
        Hashes.sha256(
            "zeph/v1/roster-leaf",
            stream.getBytes(StandardCharsets.UTF_8),
            owner.getBytes(StandardCharsets.UTF_8),
            ownerId.toArray(),
            new byte[] {(byte) (counted ? 1 : 0)},
            device == null ? new byte[0] : device.name(owner, stream));
    return party.equals(ownerId)
        ? own
        : Hashes.sha256("zeph/v1/delegated-leaf", own.toArray(), party.toArray());
  }

  /** No less than it takes in a message. */
  public int size() {
    return certificate.length()
        + 3 * stream.length()
        + DELEGATION_BYTES
        + (device == null ? 0 : device.terms().encodedLength())
        + (consent == null ? 0 : consent.size());
  }
}
