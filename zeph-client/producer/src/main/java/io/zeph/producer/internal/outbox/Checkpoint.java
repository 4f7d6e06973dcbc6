package io.zeph.producer.internal.outbox;

import io.zeph.producer.internal.chain.ChainState;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;

/**
 * What must outlive the journal's delivered entries. Its version is the state directory's.
 *
 * @param delivered the position in the journal before which every record has arrived
 */
record Checkpoint(long delivered, List<Saved> streams) {
  static final Format<Checkpoint> FORMAT =
      Format.of(FormatId.PRODUCER_STATE_DIRECTORY, Checkpoint.class);

  record Saved(StreamKey key, ChainState state) {}
}
