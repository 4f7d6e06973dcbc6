package io.zeph.server.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.server.internal.storage.index.Index;
import io.zeph.server.internal.storage.index.WorkBudget;
import io.zeph.shared.internal.history.KeyEnvelope;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Gathers the encrypted sums for one answer to a reader, until it has read too much or the message
 * is full.
 */
final class SumsAnswer {
  private static final int UNITS = 10_000;
  private static final int UNITS_PER_WINDOW = 4;
  private static final int MAX_BYTES = 600_000;

  /** Upper bounds on what each takes in an answer. */
  private static final int SEGMENT_BYTES = 64;

  private static final int BORDER_BYTES = 24;
  private static final int ENVELOPE_BYTES = 150;

  private final EnvelopeTable stored;
  private final Annotation stream;
  private final List<Bytes> columns;
  private final long resolution;
  private final Map<Integer, Optional<ColumnSelection>> selections = new HashMap<>();
  private final List<Segment> segments = new ArrayList<>();
  private final Set<KeyEnvelope> envelopes = new LinkedHashSet<>();
  private final WorkBudget budget = new WorkBudget(UNITS);
  private long bytes;

  private SumsAnswer(
      EnvelopeTable stored, Annotation stream, List<Bytes> columns, long resolution) {
    this.stored = stored;
    this.stream = stream;
    this.columns = columns;
    this.resolution = resolution;
  }

  static ReaderAnswer of(
      ReaderRequest.Sums asked,
      long resolution,
      Annotation stream,
      Index index,
      EnvelopeTable envelopes) {
    SumsAnswer answer = new SumsAnswer(envelopes, stream, asked.columns(), resolution);
    List<Long> borders = asked.borders();
    int next = 1;
    while (next < borders.size()
        && answer.addWindow(index, new TickRange(borders.get(next - 1), borders.get(next)))) {
      next++;
    }
    return new ReaderAnswer.Sums(answer.segments, List.copyOf(answer.envelopes));
  }

  /** Returns whether there is room and work budget for another. */
  private boolean addWindow(Index index, TickRange window) {
    int maxBorders =
        resolution == 1
            ? Integer.MAX_VALUE
            : Math.max(2, ReaderRequest.MAX_COLUMNS / columns.size());
    for (Segment segment : index.read(stream.stream(), window, maxBorders, budget)) {
      if (!add(select(segment))) {
        return false;
      }
    }
    budget.spend(UNITS_PER_WINDOW);
    return !budget.isSpent();
  }

  private boolean add(Segment segment) {
    RangeSum rangeSum = segment.rangeSum();
    bytes += SEGMENT_BYTES + (rangeSum == null ? 0 : sizeOf(rangeSum));
    if (bytes > MAX_BYTES && !segments.isEmpty()) {
      return false;
    }
    segments.add(segment);
    if (rangeSum != null && resolution > 1) {
      List<Node> borders = rangeSum.borders();
      for (int i = 1; i < borders.size(); i++) {
        addEnvelopes(rangeSum.epoch(), borders.get(i - 1).tick());
        addEnvelopes(rangeSum.epoch(), borders.get(i).tick() - resolution);
      }
    }
    return true;
  }

  private long sizeOf(RangeSum rangeSum) {
    long perBorder = BORDER_BYTES + (resolution == 1 ? 0 : 2L * ENVELOPE_BYTES * columns.size());
    long words =
        (long) rangeSum.low().length() + rangeSum.high().length() + rangeSum.macs().length();
    return Long.BYTES * words + perBorder * rangeSum.borders().size();
  }

  private void addEnvelopes(int epoch, long tick) {
    if (tick >= 0 && tick % resolution == 0) {
      budget.spend(columns.size());
      for (Bytes column : columns) {
        stored.find(stream.stream(), resolution, epoch, column, tick).ifPresent(envelopes::add);
      }
    }
  }

  private Segment select(Segment segment) {
    RangeSum whole = segment.rangeSum();
    if (whole == null) {
      return segment;
    }
    return selections
        .computeIfAbsent(
            whole.epoch(),
            epoch -> stream.epoch(epoch).flatMap(found -> ColumnSelection.of(found, columns)))
        .flatMap(selection -> selection.from(whole))
        .map(part -> new Segment(segment.fromTick(), segment.untilTick(), segment.kind(), part))
        .orElse(Segment.without(segment.fromTick(), segment.untilTick(), Segment.Kind.NOT_ENCODED));
  }
}
