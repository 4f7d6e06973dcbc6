package io.zeph.producer.internal.outbox;

import io.zeph.crypto.internal.Bytes;
import io.zeph.producer.internal.chain.ChainState;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;

/** A record with the state just after it, so that every prefix of the journal is consistent. */
public record Entry(StreamKey key, ChainState state, Bytes record) {
  static final Format<Entry> FORMAT = Format.of(FormatId.PRODUCER_JOURNAL_ENTRY, Entry.class);
}
