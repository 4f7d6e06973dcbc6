package io.zeph.producer.internal.outbox;

import io.zeph.crypto.internal.Bytes;
import io.zeph.producer.internal.chain.ChainState;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.WireName;

/** A record with the state just after it, so that every prefix of the journal is consistent. */
@WireName("Entry")
public record OutboxEntry(StreamKey key, ChainState state, Bytes record) {
  static final Format<OutboxEntry> FORMAT =
      Format.of(FormatId.PRODUCER_JOURNAL_ENTRY, OutboxEntry.class);
}
