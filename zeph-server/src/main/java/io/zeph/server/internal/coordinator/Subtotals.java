package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.ToCoordinator;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The sums that shards have sent when they closed a window. If those cover exactly the set, the row
 * need not wait for the shards to read it behind their records. They are in memory only, since the
 * shards can still be asked.
 */
final class Subtotals {
  private final Map<Integer, ToCoordinator.Subtotal> byShard = new TreeMap<>();

  void add(ToCoordinator.Subtotal subtotal) {
    byShard.put(subtotal.partial().shard(), subtotal);
  }

  void clear() {
    byShard.clear();
  }

  /** The parts of a set's total, or none if they are of other members. It forgets them all. */
  List<ToCoordinator.Partial> takeFor(WindowSet set) {
    BitSet members = new BitSet();
    byShard.values().forEach(each -> members.or(BitSet.valueOf(each.members().asBuffer())));
    List<ToCoordinator.Partial> parts =
        byShard.values().stream().map(ToCoordinator.Subtotal::partial).toList();
    clear();
    return Bytes.wrap(members.toByteArray()).equals(set.bits()) ? parts : List.of();
  }
}
