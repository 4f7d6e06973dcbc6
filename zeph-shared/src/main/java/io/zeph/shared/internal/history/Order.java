package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import java.util.List;

/** What an owner tells the transformer about a stream's history. */
public sealed interface Order
    permits Order.Grant,
        Order.Pass,
        Order.Revoke,
        Order.Envelopes,
        Order.Delete,
        Order.RollUp,
        Order.Keep,
        Order.RevokeOthers {

  /** Store a grant, or a wider version of one, and answer its grantee. */
  record Grant(Terms terms) implements Order {}

  /** A grant that is never stored: its holder shows it with each question, until it expires. */
  record Pass(Terms terms, long expiresAt) implements Order {}

  record Revoke(PublicKeys grantee, Bytes id) implements Order {}

  /** Revoke every earlier grant but these. A restored ledger does not know the others. */
  record RevokeOthers(List<Bytes> kept) implements Order {}

  record Envelopes(long resolution, List<Envelope> envelopes) implements Order {}

  /** Delete a range, and take no more records for it. */
  record Delete(TickRange range) implements Order {}

  /** Keep only the sums of the whole windows of a resolution in a range. */
  record RollUp(TickRange range, long resolution) implements Order {
    public RollUp {
      if (resolution < 1) {
        throw new IllegalArgumentException("a resolution has at least one tick");
      }
    }
  }

  /** Roll up, and delete, whatever reaches an age in ticks. An age of 0 stands for never. */
  record Keep(long rollUpAfter, long resolution, long deleteAfter) implements Order {
    public Keep {
      if (rollUpAfter < 0 || resolution < 1 || deleteAfter < 0) {
        throw new IllegalArgumentException("an age cannot be negative");
      }
    }
  }
}
