package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Position;
import io.zeph.shared.internal.message.Link;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.SummedCounts;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import io.zeph.shared.internal.wire.Since;
import io.zeph.shared.internal.wire.WireName;
import io.zeph.shared.internal.wire.Words;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How far one stream's chain has been followed through one window.
 *
 * @param marks the window's first border, the skip borders so far, and the border reached
 * @param sum the ciphertexts up to the last mark, through the plan's output map
 * @param holeBefore the {@link Position#sortKey} of the border that the chain does not reach
 * @param reread the records that were read to no end, since they lay beyond the last mark
 * @param counts those up to the last mark, while a request is still to carry them
 */
@Changed(in = 2, was = PartialAggregate.PartialAggregateV1.class)
@WireName("Tally")
record PartialAggregate(
    State state,
    int epoch,
    long chain,
    List<Mark> marks,
    List<Link> links,
    Words sum,
    long holeBefore,
    int reread,
    @Nullable SummedCounts counts) {
  static final PartialAggregate EMPTY =
      new PartialAggregate(State.GROWING, 0, 0, List.of(), List.of(), Words.EMPTY, 0, 0, null);

  record PartialAggregateV1(
      State state,
      int epoch,
      long chain,
      List<Mark> marks,
      List<Link> links,
      Words sum,
      long holeBefore,
      int reread)
      implements Frozen<PartialAggregate> {
    @Override
    public PartialAggregate upgrade() {
      return new PartialAggregate(state, epoch, chain, marks, links, sum, holeBefore, reread, null);
    }
  }

  enum State {
    GROWING,
    /** A later record is there and an earlier one is not, so any arrival may mend the chain. */
    HOLE,
    COMPLETE,
    FORKED,
    NO_READINGS,
    /** The device lacks a column, or the chain is beyond a limit. */
    UNUSABLE,
    /** The owner has withdrawn, perhaps after the controller had sent a masked token. */
    @Since(2)
    WITHDRAWN;

    boolean isFinal() {
      return this != GROWING && this != HOLE;
    }

    String code() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  PartialAggregate with(State next) {
    return new PartialAggregate(next, epoch, chain, marks, links, sum, holeBefore, reread, counts);
  }

  PartialAggregate withoutCounts() {
    return new PartialAggregate(state, epoch, chain, marks, links, sum, holeBefore, reread, null);
  }

  /** Whether a node lies in the part of the window that has been added up. */
  boolean hasPassed(Node node) {
    return !marks.isEmpty() && !node.isAfter(marks.get(marks.size() - 1).node());
  }
}
