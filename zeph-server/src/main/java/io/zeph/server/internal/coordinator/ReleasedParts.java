package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.sealed.RowPart;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;

/** The totals that a window's row is the sum of, kept for as long as late streams can revise it. */
final class ReleasedParts {
  record Parts(List<RowPart> parts) {}

  private final Table<Parts> table;

  ReleasedParts(Store store) {
    table = new Table<>(store, FormatId.RELEASED_PARTS, Parts.class);
  }

  /** Takes the plan that first ran the window. */
  List<RowPart> of(Bytes plan, Window window) {
    return table.get(keyOf(plan, window)).map(Parts::parts).orElse(List.of());
  }

  void put(Bytes plan, Window window, List<RowPart> parts) {
    table.put(keyOf(plan, window), new Parts(parts));
  }

  void delete(Bytes plan, Window window) {
    table.delete(keyOf(plan, window));
  }

  private static Key keyOf(Bytes plan, Window window) {
    return Key.of(plan).and(window.start());
  }
}
