package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.history.Piece;
import io.zeph.shared.internal.history.Question;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Reads a stream's windows in order, a batch at a time. */
final class WindowCursor implements Iterator<Opened> {
  private static final int MAX_PARTS = Question.MAX_BORDERS - 1;
  private static final int MAX_WORDS = 1 << 18;

  /** A window while its parts come in. */
  private final class Slot {
    final TickRange range;
    final long[] values = new long[width];
    final Omissions missing = new Omissions(tickMillis);
    final Seams seams = new Seams();
    boolean verified = true;

    Slot(TickRange range) {
      this.range = range;
    }
  }

  private record Ask(Coverage.Part part, Slot slot) {}

  private final Session session;
  private final Coverage coverage;
  private final List<Column> columns;
  private final List<Bytes> ids;
  private final int width;
  private final long tickMillis;
  private final Iterator<TickRange> windows;
  private final Map<Bytes, Opener> openers = new HashMap<>();
  private final Deque<Slot> ready = new ArrayDeque<>();

  WindowCursor(
      Session session,
      Coverage coverage,
      List<Column> columns,
      long tickMillis,
      Iterator<TickRange> windows) {
    this.session = session;
    this.coverage = coverage;
    this.columns = columns;
    this.ids = columns.stream().map(Column::id).toList();
    this.width = columns.stream().mapToInt(Column::width).sum();
    this.tickMillis = tickMillis;
    this.windows = windows;
  }

  @Override
  public boolean hasNext() {
    return !ready.isEmpty() || windows.hasNext();
  }

  @Override
  public Opened next() {
    if (ready.isEmpty()) {
      readBatch();
    }
    Slot slot = ready.remove();
    coverage.omitFuture(slot.range, slot.missing);
    return new Opened(
        new Window(slot.range.from() * tickMillis, slot.range.until() * tickMillis),
        Words.wrap(slot.values),
        slot.missing.list(),
        slot.verified);
  }

  private void readBatch() {
    List<Slot> slots = new ArrayList<>();
    List<Ask> asks = new ArrayList<>();
    while (windows.hasNext() && slots.size() < Math.min(MAX_PARTS, MAX_WORDS / width)) {
      Slot slot = new Slot(windows.next());
      slots.add(slot);
      for (Coverage.Part part : coverage.of(slot.range)) {
        boolean otherGrant =
            !asks.isEmpty()
                && !asks.get(0).part().grant().terms().id().equals(part.grant().terms().id());
        if (otherGrant || asks.size() == MAX_PARTS) {
          ask(asks);
        }
        asks.add(new Ask(part, slot));
      }
    }
    if (!asks.isEmpty()) {
      ask(asks);
    }
    ready.addAll(slots);
  }

  /** Takes neighbouring parts under one grant, and empties the list. */
  private void ask(List<Ask> asks) {
    HeldGrant grant = asks.get(0).part().grant();
    Opener opener =
        openers.computeIfAbsent(
            grant.terms().id(),
            id ->
                new Opener(
                    grant.keys(), grant.terms().resolution(), grant.schema().skipTicks(), columns));
    List<Long> borders = new ArrayList<>(List.of(asks.get(0).part().fromTick()));
    asks.forEach(each -> borders.add(each.part().untilTick()));
    Pieces.fetch(
        session,
        grant,
        ids,
        borders,
        (interval, pieces, envelopes) -> {
          Slot slot = asks.get(interval).slot();
          slot.verified &=
              grant.expected() && opener.verifies(borders.get(interval), borders.get(interval + 1));
          for (Piece piece : pieces) {
            opener
                .add(slot.seams.check(piece), envelopes, slot.values)
                .ifPresent(reason -> slot.missing.add(piece.fromTick(), piece.untilTick(), reason));
          }
        });
    asks.clear();
  }
}
