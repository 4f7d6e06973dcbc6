package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.mask.PairSecrets;
import io.zeph.party.internal.keys.AtRestCipher;
import io.zeph.party.internal.runtime.PartyContext;
import java.util.Arrays;
import java.util.List;

/** Keeps each party's key agreements with its peers in the ledger, encrypted under its own key. */
public final class AgreementStore {
  private static final String SUBJECT = "key agreements";

  private final PartyContext context;

  public AgreementStore(PartyContext context) {
    this.context = context;
  }

  /** The ids of the parties that have some. */
  public List<Bytes> parties() {
    return context
        .ledger()
        .query("SELECT party FROM agreement", row -> Bytes.wrap(row.getBytes(1)));
  }

  public void restore(PrivateKeys party, PairSecrets secrets) {
    for (byte[] sealed :
        context
            .ledger()
            .query(
                "SELECT sealed FROM agreement WHERE party = ?",
                row -> row.getBytes(1),
                party.publicKeys().id())) {
      AtRestCipher.open(party.seed(), SUBJECT, sealed)
          .ifPresent(
              plain -> {
                secrets.restore(plain);
                Arrays.fill(plain, (byte) 0);
              });
    }
  }

  public void save(PrivateKeys party, PairSecrets secrets) {
    secrets
        .takeUnsaved()
        .ifPresent(
            plain -> {
              context
                  .ledger()
                  .update(
                      "INSERT OR REPLACE INTO agreement VALUES (?, ?)",
                      party.publicKeys().id(),
                      AtRestCipher.seal(party.seed(), SUBJECT, plain, context.random()));
              Arrays.fill(plain, (byte) 0);
            });
  }

  public void delete(Bytes party) {
    context.ledger().update("DELETE FROM agreement WHERE party = ?", party);
  }
}
