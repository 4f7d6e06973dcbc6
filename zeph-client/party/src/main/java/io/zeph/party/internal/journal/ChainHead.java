package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;

/** How far a ledger has come: the number of a commit, and the hash of its journal entry. */
record ChainHead(long number, Bytes hash) {
  static final Format<ChainHead> FORMAT = Format.of(FormatId.WITNESS, ChainHead.class);
}
