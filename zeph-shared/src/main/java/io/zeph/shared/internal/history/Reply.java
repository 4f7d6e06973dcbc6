package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Since;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The transformer's answer to a {@link Question}. A long one ends early, and the reader goes on.
 */
public sealed interface Reply
    permits Reply.Refused, Reply.Holdings, Reply.Keys, Reply.Sums, Reply.Events, Reply.Revocations {
  Format<Reply> FORMAT = Format.of(FormatId.ANSWER, Reply.class);

  enum Why {
    /** The reader has no such grant, or its pass is not the owner's or has expired. */
    NO_GRANT,
    OUTSIDE_GRANT,
    /** The question's time is further from the transformer's than the allowed clock skew. */
    STALE
  }

  record Refused(Why why) implements Reply {}

  /** The grants in one of {@code shards} partitions. */
  record Holdings(int shard, int shards, List<Holding> holdings, boolean more) implements Reply {}

  record Keys(SignedOrder grant) implements Reply {}

  /** Pieces that tile the time from the first border on, none of them across a border. */
  record Sums(List<Piece> pieces, List<Envelope> envelopes) implements Reply {}

  /** If there is {@code more}, it follows the record with this head. */
  record Events(List<Payloads> records, @Nullable Node more) implements Reply {}

  /** The ids of all the transformer's revocation lists, and the part that was asked for. */
  @Since(2)
  record Revocations(List<Bytes> lists, Notice.@Nullable Part part) implements Reply {}

  /** One record's sealed readings, for each attribute that was asked for. */
  record Payloads(int epoch, long tick, Nonce nonce, List<Bytes> sealed) {}
}
