package io.zeph.server.internal.derived;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.derived.SourceRow;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What one derived query stores: its source's rows under its own groups, which of its rows are due,
 * and which it has written.
 */
final class DerivedTables {
  private static final int DELETIONS_PER_STEP = 1000;

  record Part(Bytes group, SourceRow row) {}

  /**
   * @param rows how many the window and group have had
   * @param digest of the last one
   */
  record Written(Position position, int rows, boolean released, Bytes digest) {}

  private final Key prefix;
  private final Key end;
  private final Table<Part> parts;
  private final Table<Position> due;
  private final Table<Written> written;

  /** Nothing earlier is due. Without it, each search would pass over all deleted entries. */
  private Position dueFrom = Position.before(0);

  DerivedTables(Store store, long launch) {
    prefix = Key.of("").and(launch);
    end = Key.of("").and(launch + 1);
    parts = new Table<>(store, FormatId.DERIVED_PART, Part.class);
    due = new Table<>(store, FormatId.DUE_ROW, Position.class);
    written = new Table<>(store, FormatId.WRITTEN_ROW, Written.class);
  }

  /** Returns whether the part is news. */
  boolean put(Part part) {
    if (parts.get(keyOf(part)).filter(part::equals).isPresent()) {
      return false;
    }
    parts.put(keyOf(part), part);
    return true;
  }

  List<Part> parts(int most, Bytes group, Position from, long untilMillis) {
    return parts.first(most, from.under(prefix.and(group)), prefix.and(group).and(untilMillis));
  }

  void markDue(Position row) {
    due.put(row.under(prefix), row);
    dueFrom = row.compareTo(dueFrom) < 0 ? row : dueFrom;
  }

  Optional<Position> firstDue() {
    Optional<Position> first = due.first(1, dueFrom.under(prefix), end).stream().findFirst();
    dueFrom = first.orElse(Position.before(Machine.NEVER));
    return first;
  }

  void clearDue(Position row) {
    due.delete(row.under(prefix));
  }

  Written written(Position row) {
    return written.get(row.under(prefix)).orElse(new Written(row, 0, false, Bytes.EMPTY));
  }

  void save(Written row) {
    written.put(row.position().under(prefix), row);
  }

  /**
   * Deletes some of the rows that start before a time, each with the parts of its first step.
   * Returns whether more are left.
   */
  boolean expire(long beforeMillis, Windows step) {
    int left = DELETIONS_PER_STEP;
    for (Written row : written.first(left, prefix, prefix.and(beforeMillis))) {
      Position at = row.position();
      List<Part> own =
          parts(left, at.group(), Position.before(at.start()), step.at(at.start()).end());
      own.forEach(part -> parts.delete(keyOf(part)));
      if (own.size() == left) {
        return true;
      }
      written.delete(at.under(prefix));
      left -= own.size() + 1;
      if (left == 0) {
        return true;
      }
    }
    return false;
  }

  /** Deletes some of all that there is, and returns whether more may be left. */
  boolean clear() {
    return clear(parts, this::keyOf)
        || clear(due, row -> row.under(prefix))
        || clear(written, row -> row.position().under(prefix));
  }

  private <T> boolean clear(Table<T> table, Function<T, Key> keyOf) {
    List<T> some = table.first(DELETIONS_PER_STEP, prefix, end);
    some.forEach(each -> table.delete(keyOf.apply(each)));
    return some.size() == DELETIONS_PER_STEP;
  }

  private Key keyOf(Part part) {
    return Position.of(part.row()).under(prefix.and(part.group()));
  }
}
