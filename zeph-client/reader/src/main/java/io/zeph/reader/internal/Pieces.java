package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.shared.internal.history.Piece;
import io.zeph.shared.internal.history.Question;
import io.zeph.shared.internal.history.Reply;
import io.zeph.shared.internal.history.Stretch;
import io.zeph.shared.internal.history.StretchSum;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Asks for the sums between borders until it has them all, and holds each answer to its question.
 */
final class Pieces {
  /** The pieces that tile the time between two borders, and the envelopes that came with them. */
  interface Sink {
    void accept(int interval, List<Piece> pieces, Map<Opener.Place, Bytes> envelopes);
  }

  private Pieces() {}

  static void fetch(
      Session session, HeldGrant grant, List<Bytes> columns, List<Long> borders, Sink sink) {
    Map<Opener.Place, Bytes> envelopes = new HashMap<>();
    List<Piece> open = new ArrayList<>();
    long at = borders.get(0);
    int next = 1;
    while (next < borders.size()) {
      List<Long> rest = new ArrayList<>(List.of(at));
      rest.addAll(borders.subList(next, borders.size()));
      Reply.Sums reply = session.ask(grant, new Question.Sums(columns, rest), Reply.Sums.class);
      reply
          .envelopes()
          .forEach(
              each ->
                  envelopes.put(
                      new Opener.Place(each.epoch(), each.column(), each.tick()), each.sealed()));
      if (reply.pieces().isEmpty()) {
        throw Session.nonsense();
      }
      for (Piece piece : reply.pieces()) {
        if (next == borders.size()
            || piece.fromTick() != at
            || piece.untilTick() > borders.get(next)
            || !isShaped(piece)) {
          throw Session.nonsense();
        }
        append(open, piece, grant.schema().skipTicks());
        at = piece.untilTick();
        if (at == borders.get(next)) {
          sink.accept(next++ - 1, List.copyOf(open), envelopes);
          open.clear();
        }
      }
    }
  }

  /** A valid MAC says nothing of a range unless the stretch has that range's borders. */
  private static boolean isShaped(Piece piece) {
    Stretch stretch = piece.stretch();
    if (stretch == null) {
      return true;
    }
    long previous = -1;
    for (Node border : stretch.borders()) {
      if (border.inner() || border.tick() <= previous) {
        return false;
      }
      previous = border.tick();
    }
    boolean holds =
        stretch.fromTick() <= piece.fromTick() && piece.untilTick() <= stretch.untilTick();
    boolean same =
        stretch.fromTick() == piece.fromTick() && piece.untilTick() == stretch.untilTick();
    return stretch.macs().length() % MacField.WORDS == 0
        && (piece.kind() == Piece.Kind.SUM ? same : holds);
  }

  /**
   * An answer can end where a coarse grant has no key, so the halves of a chain are joined again.
   */
  private static void append(List<Piece> pieces, Piece next, long skipTicks) {
    Piece last = pieces.isEmpty() ? null : pieces.get(pieces.size() - 1);
    if (last != null && last.kind() == Piece.Kind.SUM && next.kind() == Piece.Kind.SUM) {
      StretchSum sum = new StretchSum(Objects.requireNonNull(last.stretch()), skipTicks);
      if (sum.append(Objects.requireNonNull(next.stretch()))) {
        pieces.set(pieces.size() - 1, Piece.sum(sum.finish()));
        return;
      }
    }
    pieces.add(next);
  }
}
