package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.RangeSumBuilder;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.Segment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Asks for the sums between borders until it has them all, and refuses an answer that does not
 * cover exactly the time that was asked for.
 */
final class SegmentFetcher {
  /** The segments that tile the time between two borders, and the envelopes that came with them. */
  interface Sink {
    void accept(
        int interval, List<Segment> segments, Map<SegmentDecryptor.EnvelopeId, Bytes> envelopes);
  }

  private SegmentFetcher() {}

  static void fetch(
      ReaderSession session, HeldGrant grant, List<Bytes> columns, List<Long> borders, Sink sink) {
    Map<SegmentDecryptor.EnvelopeId, Bytes> envelopes = new HashMap<>();
    List<Segment> open = new ArrayList<>();
    long at = borders.get(0);
    int next = 1;
    while (next < borders.size()) {
      List<Long> rest = new ArrayList<>(List.of(at));
      rest.addAll(borders.subList(next, borders.size()));
      ReaderAnswer.Sums reply =
          session.ask(grant, new ReaderRequest.Sums(columns, rest), ReaderAnswer.Sums.class);
      reply
          .envelopes()
          .forEach(
              each ->
                  envelopes.put(
                      new SegmentDecryptor.EnvelopeId(each.epoch(), each.column(), each.tick()),
                      each.sealed()));
      if (reply.segments().isEmpty()) {
        throw ReaderSession.unfitAnswer();
      }
      for (Segment segment : reply.segments()) {
        if (next == borders.size()
            || segment.fromTick() != at
            || segment.untilTick() > borders.get(next)
            || !isShaped(segment)) {
          throw ReaderSession.unfitAnswer();
        }
        append(open, segment, grant.schema().skipTicks());
        at = segment.untilTick();
        if (at == borders.get(next)) {
          sink.accept(next++ - 1, List.copyOf(open), envelopes);
          open.clear();
        }
      }
    }
  }

  /** A valid MAC says nothing of a range unless the sum has that range's borders. */
  private static boolean isShaped(Segment segment) {
    RangeSum rangeSum = segment.rangeSum();
    if (rangeSum == null) {
      return true;
    }
    long previous = -1;
    for (Node border : rangeSum.borders()) {
      if (border.inner() || border.tick() <= previous) {
        return false;
      }
      previous = border.tick();
    }
    boolean holds =
        rangeSum.fromTick() <= segment.fromTick() && segment.untilTick() <= rangeSum.untilTick();
    boolean same =
        rangeSum.fromTick() == segment.fromTick() && segment.untilTick() == rangeSum.untilTick();
    return rangeSum.macs().length() % MacField.WORDS == 0
        && (segment.kind() == Segment.Kind.SUM ? same : holds);
  }

  /**
   * An answer can end where a coarse grant has no key, so the halves of a chain are joined again.
   */
  private static void append(List<Segment> segments, Segment next, long skipTicks) {
    Segment last = segments.isEmpty() ? null : segments.get(segments.size() - 1);
    if (last != null && last.kind() == Segment.Kind.SUM && next.kind() == Segment.Kind.SUM) {
      RangeSumBuilder sum = new RangeSumBuilder(Objects.requireNonNull(last.rangeSum()), skipTicks);
      if (sum.append(Objects.requireNonNull(next.rangeSum()))) {
        segments.set(segments.size() - 1, Segment.sum(sum.finish()));
        return;
      }
    }
    segments.add(next);
  }
}
