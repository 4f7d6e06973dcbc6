package io.zeph.server.internal.storage.index;

import io.zeph.crypto.internal.Node;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.RangeSumBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Joins the records that belong to one tick, which come in no particular order. */
final class TickJoin {

  private final RangeSum first;
  private final Map<Node, Node> heads = new HashMap<>();
  private @Nullable RangeSumBuilder sum;
  private long fromTick;
  private boolean forked;
  private int starts;
  private int ends;

  TickJoin(RangeSum first) {
    countBorders(first);
    this.first = first;
    this.fromTick = first.fromTick();
  }

  long untilTick() {
    return first.untilTick();
  }

  long fromTick() {
    return fromTick;
  }

  boolean isForked() {
    return forked || starts > 1 || ends > 1;
  }

  void add(RangeSum record) {
    countBorders(record);
    if (sum == null) {
      sum = new RangeSumBuilder(first, 1);
      heads.put(first.first(), first.last());
    }
    fromTick = Math.min(fromTick, record.fromTick());
    forked = forked || heads.put(record.first(), record.last()) != null || !sum.addAnywhere(record);
  }

  /** Passes on their sum if they are one path from border to border, with none left over. */
  boolean finish(IndexWalk.Visitor visitor) {
    if (sum == null) {
      return first.isBetweenBorders()
          ? visitor.rangeSum(first)
          : visitor.broken(fromTick, untilTick(), false);
    }
    if (isForked()) {
      return visitor.broken(fromTick, untilTick(), true);
    }
    Node start = heads.keySet().stream().filter(tail -> !tail.inner()).findAny().orElse(null);
    Node at = start == null ? null : heads.remove(start);
    while (at != null && at.inner()) {
      at = heads.remove(at);
    }
    if (start == null || at == null || !heads.isEmpty()) {
      return visitor.broken(fromTick, untilTick(), at != null);
    }
    return visitor.rangeSum(sum.finish(List.of(start, at)));
  }

  private void countBorders(RangeSum record) {
    starts += record.first().inner() ? 0 : 1;
    ends += record.last().inner() ? 0 : 1;
  }
}
