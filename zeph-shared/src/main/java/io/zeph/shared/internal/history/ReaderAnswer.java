package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Since;
import io.zeph.shared.internal.wire.WireName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The transformer's answer to a {@link ReaderRequest}. A long one is cut short, and the reader asks
 * for the rest.
 */
public sealed interface ReaderAnswer
    permits ReaderAnswer.Refused,
        ReaderAnswer.GrantList,
        ReaderAnswer.Keys,
        ReaderAnswer.Sums,
        ReaderAnswer.Events,
        ReaderAnswer.Revocations {
  Format<ReaderAnswer> FORMAT = Format.of(FormatId.ANSWER, ReaderAnswer.class);

  @WireName("Why")
  enum Reason {
    /** The reader has no such grant, or its pass is not the owner's or has expired. */
    NO_GRANT,
    OUTSIDE_GRANT,
    /** The request's time is further from the transformer's than the allowed clock skew. */
    STALE
  }

  record Refused(@WireName("why") Reason reason) implements ReaderAnswer {}

  /** The grants in one of {@code shards} partitions. */
  @WireName("Holdings")
  record GrantList(
      int shard, int shards, @WireName("holdings") List<GrantRef> grantRefs, boolean more)
      implements ReaderAnswer {}

  record Keys(SignedCommand grant) implements ReaderAnswer {}

  /** Segments that tile the time from the first border on, none of them across a border. */
  record Sums(@WireName("pieces") List<Segment> segments, List<KeyEnvelope> envelopes)
      implements ReaderAnswer {}

  /** If there is {@code more}, it follows the record with this head. */
  record Events(List<Payloads> records, @Nullable Node more) implements ReaderAnswer {}

  /** The ids of all the transformer's revocation lists, and the part that was asked for. */
  @Since(2)
  record Revocations(List<Bytes> lists, Notice.@Nullable Part part) implements ReaderAnswer {}

  /** One record's sealed readings, for each attribute that was asked for. */
  record Payloads(int epoch, long tick, Nonce nonce, List<Bytes> sealed) {}
}
