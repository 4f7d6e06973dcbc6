package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.wire.WireName;
import java.util.List;

/** What an owner tells the transformer about a stream's history. */
public sealed interface StorageCommand
    permits StorageCommand.Grant,
        StorageCommand.Pass,
        StorageCommand.Revoke,
        StorageCommand.Envelopes,
        StorageCommand.Delete,
        StorageCommand.RollUp,
        StorageCommand.Retention,
        StorageCommand.RevokeOthers {

  /** Store a grant, or a wider version of one, and answer its grantee. */
  record Grant(GrantTerms terms) implements StorageCommand {}

  /** A grant that is never stored: its holder shows it with each request, until it expires. */
  record Pass(GrantTerms terms, long expiresAt) implements StorageCommand {}

  record Revoke(PublicKeys grantee, Bytes id) implements StorageCommand {}

  /** Revoke every earlier grant but these. A restored ledger does not know the others. */
  record RevokeOthers(List<Bytes> kept) implements StorageCommand {}

  record Envelopes(long resolution, List<KeyEnvelope> envelopes) implements StorageCommand {}

  /** Delete a range, and take no more records for it. */
  record Delete(TickRange range) implements StorageCommand {}

  /** Keep only the sums of the whole windows of a resolution in a range. */
  record RollUp(TickRange range, long resolution) implements StorageCommand {
    public RollUp {
      if (resolution < 1) {
        throw new IllegalArgumentException("a resolution has at least one tick");
      }
    }
  }

  /** Roll up, and delete, whatever reaches an age in ticks. An age of 0 stands for never. */
  @WireName("Keep")
  record Retention(long rollUpAfter, long resolution, long deleteAfter) implements StorageCommand {
    public Retention {
      if (rollUpAfter < 0 || resolution < 1 || deleteAfter < 0) {
        throw new IllegalArgumentException("an age cannot be negative");
      }
    }
  }
}
