package io.zeph.server.internal.index;

import io.zeph.crypto.internal.Node;
import io.zeph.shared.internal.history.Stretch;
import io.zeph.shared.internal.history.StretchSum;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Joins the records that belong to one tick, which come in no particular order. */
final class TickJoin {
  /** Bounds the memory that one device can take. */
  private static final int MAX_RECORDS = 100_000;

  private final Stretch first;
  private final Map<Node, Node> heads = new HashMap<>();
  private @Nullable StretchSum sum;
  private long fromTick;
  private boolean forked;

  TickJoin(Stretch first) {
    this.first = first;
    this.fromTick = first.fromTick();
  }

  long untilTick() {
    return first.untilTick();
  }

  void add(Stretch record) {
    if (sum == null) {
      sum = new StretchSum(first, 1);
      heads.put(first.first(), first.last());
    }
    fromTick = Math.min(fromTick, record.fromTick());
    forked =
        forked
            || heads.size() >= MAX_RECORDS
            || heads.put(record.first(), record.last()) != null
            || !sum.addAnywhere(record);
  }

  /** Passes on their sum if they are one path from border to border, with none left over. */
  boolean finish(Walk.Visitor visitor) {
    if (sum == null) {
      return first.isBetweenBorders()
          ? visitor.stretch(first)
          : visitor.broken(fromTick, untilTick(), false);
    }
    List<Node> starts = heads.keySet().stream().filter(tail -> !tail.inner()).toList();
    long ends = heads.values().stream().filter(head -> !head.inner()).count();
    if (forked || starts.size() > 1 || ends > 1) {
      return visitor.broken(fromTick, untilTick(), true);
    }
    Node at = starts.isEmpty() ? null : heads.remove(starts.get(0));
    while (at != null && at.inner()) {
      at = heads.remove(at);
    }
    return (at != null && heads.isEmpty())
        ? visitor.stretch(sum.finish(List.of(starts.get(0), at)))
        : visitor.broken(fromTick, untilTick(), at != null);
  }
}
