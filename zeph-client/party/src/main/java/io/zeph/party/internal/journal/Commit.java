package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.keys.AtRestCipher;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;

/**
 * What a journal entry says.
 *
 * @param erased the key ids of the tenants who were erased
 * @param common the rows that belong to no tenant
 * @param undelivered the id of the oldest message that was still in the outbox
 */
record Commit(
    List<String> erased, List<JournalRow> common, List<Section> sections, long undelivered) {
  static final Format<Commit> FORMAT = Format.of(FormatId.JOURNAL_COMMIT, Commit.class);

  /**
   * One tenant's rows, under a key that is lost with the tenant's own.
   *
   * @param wrappedSeed for a ledger that does not know the tenant yet, and otherwise empty
   */
  record Section(Bytes keyId, Bytes wrappedSeed, Bytes sealedRows) {}

  static Secret sectionKey(Secret tenantSeed) {
    return Kdf.derive(tenantSeed, "zeph/v1/journal-owner", AtRestCipher.KEY_LENGTH);
  }
}
