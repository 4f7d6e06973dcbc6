package io.zeph.server.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.server.internal.storage.index.Index;
import io.zeph.server.internal.storage.index.WorkBudget;
import io.zeph.shared.internal.history.Envelope;
import io.zeph.shared.internal.history.Piece;
import io.zeph.shared.internal.history.Question;
import io.zeph.shared.internal.history.Reply;
import io.zeph.shared.internal.history.Stretch;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gathers the pieces of one answer, until its effort or its room is used up. */
final class SumsAnswer {
  private static final int UNITS = 10_000;
  private static final int UNITS_PER_WINDOW = 4;
  private static final int MAX_BYTES = 600_000;

  /** Upper bounds on what each takes in an answer. */
  private static final int PIECE_BYTES = 64;

  private static final int BORDER_BYTES = 24;
  private static final int ENVELOPE_BYTES = 150;

  private final Envelopes stored;
  private final Annotation stream;
  private final List<Bytes> columns;
  private final long resolution;
  private final Map<Integer, Optional<Selection>> selections = new HashMap<>();
  private final List<Piece> pieces = new ArrayList<>();
  private final Set<Envelope> envelopes = new LinkedHashSet<>();
  private final WorkBudget effort = new WorkBudget(UNITS);
  private long bytes;

  private SumsAnswer(Envelopes stored, Annotation stream, List<Bytes> columns, long resolution) {
    this.stored = stored;
    this.stream = stream;
    this.columns = columns;
    this.resolution = resolution;
  }

  static Reply of(
      Question.Sums asked, long resolution, Annotation stream, Index index, Envelopes envelopes) {
    SumsAnswer answer = new SumsAnswer(envelopes, stream, asked.columns(), resolution);
    List<Long> borders = asked.borders();
    int next = 1;
    while (next < borders.size()
        && answer.addWindow(index, new TickRange(borders.get(next - 1), borders.get(next)))) {
      next++;
    }
    return new Reply.Sums(answer.pieces, List.copyOf(answer.envelopes));
  }

  /** Returns whether there is room and effort for another. */
  private boolean addWindow(Index index, TickRange window) {
    int maxBorders =
        resolution == 1 ? Integer.MAX_VALUE : Math.max(2, Question.MAX_COLUMNS / columns.size());
    for (Piece piece : index.read(stream.stream(), window, maxBorders, effort)) {
      if (!add(select(piece))) {
        return false;
      }
    }
    effort.spend(UNITS_PER_WINDOW);
    return !effort.isSpent();
  }

  private boolean add(Piece piece) {
    Stretch stretch = piece.stretch();
    bytes += PIECE_BYTES + (stretch == null ? 0 : sizeOf(stretch));
    if (bytes > MAX_BYTES && !pieces.isEmpty()) {
      return false;
    }
    pieces.add(piece);
    if (stretch != null && resolution > 1) {
      List<Node> borders = stretch.borders();
      for (int i = 1; i < borders.size(); i++) {
        addEnvelopes(stretch.epoch(), borders.get(i - 1).tick());
        addEnvelopes(stretch.epoch(), borders.get(i).tick() - resolution);
      }
    }
    return true;
  }

  private long sizeOf(Stretch stretch) {
    long perBorder = BORDER_BYTES + (resolution == 1 ? 0 : 2L * ENVELOPE_BYTES * columns.size());
    long words = (long) stretch.low().length() + stretch.high().length() + stretch.macs().length();
    return Long.BYTES * words + perBorder * stretch.borders().size();
  }

  private void addEnvelopes(int epoch, long tick) {
    if (tick >= 0 && tick % resolution == 0) {
      effort.spend(columns.size());
      for (Bytes column : columns) {
        stored.find(stream.stream(), resolution, epoch, column, tick).ifPresent(envelopes::add);
      }
    }
  }

  private Piece select(Piece piece) {
    Stretch whole = piece.stretch();
    if (whole == null) {
      return piece;
    }
    return selections
        .computeIfAbsent(
            whole.epoch(),
            epoch -> stream.epoch(epoch).flatMap(found -> Selection.of(found, columns)))
        .flatMap(selection -> selection.from(whole))
        .map(part -> new Piece(piece.fromTick(), piece.untilTick(), piece.kind(), part))
        .orElse(Piece.without(piece.fromTick(), piece.untilTick(), Piece.Kind.NOT_ENCODED));
  }
}
