package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Since;
import io.zeph.shared.internal.wire.WireName;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a reader asks the transformer, inside a {@link SealedRequest}.
 *
 * @param grant the id of the stored grant that allows it; empty with a pass, or for a list
 */
@WireName("Question")
public record ReaderRequest(
    long sentAt, Bytes grant, @Nullable SignedCommand pass, Subject subject) {
  public static final Format<ReaderRequest> FORMAT =
      Format.of(FormatId.QUESTION, ReaderRequest.class);

  public static final int MAX_COLUMNS = 1000;
  public static final int MAX_BORDERS = 2000;

  public sealed interface Subject permits GrantList, Keys, Sums, Events, Revocations, Offer {}

  /** The reader's grants that sort after one, or from the first. */
  @WireName("Holdings")
  public record GrantList(@Nullable GrantRef after) implements Subject {}

  /** The grant itself, with its sealed keys. */
  public record Keys() implements Subject {}

  /** The sums of some columns between each two neighbours of a rising list of ticks. */
  public record Sums(List<Bytes> columns, List<Long> borders) implements Subject {
    public Sums {
      boolean rising =
          IntStream.range(1, borders.size()).allMatch(i -> borders.get(i - 1) < borders.get(i));
      if (columns.isEmpty()
          || columns.size() > MAX_COLUMNS
          || Set.copyOf(columns).size() != columns.size()
          || borders.size() < 2
          || borders.size() > MAX_BORDERS
          || !rising) {
        throw new IllegalArgumentException("sums need distinct columns, and rising borders");
      }
    }
  }

  /** The raw payloads of a range, from the record after the one with this head, or the first. */
  public record Events(List<String> attributes, TickRange range, @Nullable Node after)
      implements Subject {
    public Events {
      if (attributes.isEmpty() || Set.copyOf(attributes).size() != attributes.size()) {
        throw new IllegalArgumentException("events need distinct attributes");
      }
    }
  }

  /** A part of the first of the issuer's revocation lists that the reader has not seen. */
  @Since(2)
  public record Revocations(List<Bytes> seen, int part) implements Subject {}

  /** A part of a revocation list that the transformer lacks. */
  @Since(2)
  public record Offer(Notice.Part part) implements Subject {}
}
