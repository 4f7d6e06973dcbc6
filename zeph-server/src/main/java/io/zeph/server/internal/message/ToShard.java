package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Since;
import io.zeph.shared.internal.wire.Words;
import java.util.List;

/**
 * What the transformer writes into its own records topic. Sharing the partition with the records
 * makes {@link Close} a barrier: a shard that reads it has read every earlier record.
 */
public sealed interface ToShard
    permits PlanMembers,
        Generation,
        ToShard.Open,
        ToShard.Close,
        ToShard.Sum,
        ToShard.Reveal,
        ToShard.Drop,
        ToShard.Revocations,
        ToShard.Reopen,
        ToShard.SumAgain,
        ToShard.Sweep,
        ToShard.Flush,
        ToShard.Listed {

  Format<ToShard> FORMAT = Format.of(FormatId.SHARD_MESSAGE, ToShard.class);

  /** Start to check and add up a window. It is {@code past} if its grace period is over. */
  record Open(Bytes plan, Window window, boolean past) implements ToShard {}

  /** Take no more records for a window. */
  record Close(Bytes plan, long windowStart) implements ToShard {}

  /** Report the total of the streams in a bit set, if the shard has any, and forget the window. */
  record Sum(Bytes plan, long windowStart, Bytes set) implements ToShard {}

  /** Write out a public stream's readings, with the keys that its controller released. */
  record Reveal(Bytes plan, Window window, List<List<Bytes>> payloadKeys, Words pseudonyms)
      implements ToShard {}

  record Drop(Bytes plan) implements ToShard {}

  /** A part of a revocation list, or a summary of them all. */
  @Since(2)
  record Revocations(Notice notice) implements ToShard {}

  /** Stands for an {@link Open} and a {@link Close} that may be lost, or whose answer may be. */
  @Since(2)
  record Reopen(Bytes plan, Window window, boolean past, boolean closed, int attempt)
      implements ToShard {}

  /** The same for a {@link Sum}. */
  @Since(2)
  record SumAgain(Bytes plan, long windowStart, Bytes set) implements ToShard {}

  /** Check a closed window against all that is stored by now, and report DONE. */
  @Since(2)
  record Sweep(Bytes plan, Window window, int attempt) implements ToShard {}

  /** The barrier at the end of a dormant window's late period. It only asks for an answer. */
  @Since(2)
  record Flush(String route, Bytes plan, long windowStart) implements ToShard {}

  /** Some of the streams that the catalog has, so that the shard can name those that are erased. */
  @Since(2)
  record Listed(List<String> streams) implements ToShard {}
}
