package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.Segment;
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
final class WindowCursor implements Iterator<DecryptedWindow> {
  private static final int MAX_PARTS = ReaderRequest.MAX_BORDERS - 1;
  private static final int MAX_WORDS = 1 << 18;

  /** A window while its parts come in. */
  private final class Slot {
    final TickRange range;
    final long[] values = new long[width];
    final MissingTime missing = new MissingTime(tickMillis);
    final ContinuityCheck continuity = new ContinuityCheck();
    boolean verified = true;

    Slot(TickRange range) {
      this.range = range;
    }
  }

  private record Ask(Coverage.Part part, Slot slot) {}

  private final ReaderSession session;
  private final Coverage coverage;
  private final List<Column> columns;
  private final List<Bytes> ids;
  private final int width;
  private final long tickMillis;
  private final Iterator<TickRange> windows;
  private final Map<Bytes, SegmentDecryptor> decryptors = new HashMap<>();
  private final Deque<Slot> ready = new ArrayDeque<>();

  WindowCursor(
      ReaderSession session,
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
  public DecryptedWindow next() {
    if (ready.isEmpty()) {
      readBatch();
    }
    Slot slot = ready.remove();
    coverage.omitFuture(slot.range, slot.missing);
    return new DecryptedWindow(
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
    SegmentDecryptor decryptor =
        decryptors.computeIfAbsent(
            grant.terms().id(),
            id ->
                new SegmentDecryptor(
                    grant.keys(), grant.terms().resolution(), grant.schema().skipTicks(), columns));
    List<Long> borders = new ArrayList<>(List.of(asks.get(0).part().fromTick()));
    asks.forEach(each -> borders.add(each.part().untilTick()));
    SegmentFetcher.fetch(
        session,
        grant,
        ids,
        borders,
        (interval, segments, envelopes) -> {
          Slot slot = asks.get(interval).slot();
          slot.verified &=
              grant.expected()
                  && decryptor.verifies(borders.get(interval), borders.get(interval + 1));
          for (Segment segment : segments) {
            decryptor
                .add(slot.continuity.check(segment), envelopes, slot.values)
                .ifPresent(
                    reason -> slot.missing.add(segment.fromTick(), segment.untilTick(), reason));
          }
        });
    asks.clear();
  }
}
