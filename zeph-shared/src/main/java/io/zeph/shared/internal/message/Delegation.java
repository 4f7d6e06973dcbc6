package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An owner's signed statement that a party acts for it: the party answers for the owner's streams,
 * and masks them together with those of its other owners.
 *
 * @param untilMillis the last instant at which it holds
 * @param signature the owner's, also over the deployment and the owner's name
 */
public record Delegation(PublicKeys party, long fromMillis, long untilMillis, Bytes signature) {
  private static final String LABEL = "zeph/v1/delegation";
  private static final int SIGNATURE_LENGTH = 64;

  public Delegation {
    if (signature.length() > SIGNATURE_LENGTH) {
      throw new IllegalArgumentException("a signature has " + SIGNATURE_LENGTH + " bytes");
    }
  }

  /** Lasts as long as the owner's certificate, so that each renewal renews it too. */
  public static Delegation signed(
      String deployment, Identity owner, PrivateKeys ownerKeys, PublicKeys party) {
    long from = owner.notBefore().toEpochMilli();
    long until = owner.notAfter().toEpochMilli();
    Bytes signed =
        new Delegation(party, from, until, Bytes.EMPTY).signedBytes(deployment, owner.name());
    return new Delegation(party, from, until, ownerKeys.sign(LABEL, signed));
  }

  /** The keys of whoever acts for an owner. An owner without a delegation is its own party. */
  public static PublicKeys partyOf(Identity owner, @Nullable Delegation delegation) {
    return delegation == null ? owner.keys() : delegation.party();
  }

  public boolean isSignedBy(Identity owner, String deployment) {
    return owner.keys().verify(LABEL, signedBytes(deployment, owner.name()), signature);
  }

  /** Whether it holds for as long as the owner's certificate does. */
  public boolean outlasts(Identity owner) {
    return fromMillis <= owner.notBefore().toEpochMilli()
        && untilMillis >= owner.notAfter().toEpochMilli();
  }

  public Bytes signedBytes(String deployment, String owner) {
    return Bytes.wrap(
        Hashes.frame(
            deployment,
            Bytes.utf8(owner).toArray(),
            party.signing().toArray(),
            party.agreement().toArray(),
            ByteBuffer.allocate(2 * Long.BYTES).putLong(fromMillis).putLong(untilMillis).array()));
  }
}
