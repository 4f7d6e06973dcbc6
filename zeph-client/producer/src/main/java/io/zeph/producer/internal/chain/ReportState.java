package io.zeph.producer.internal.chain;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a two-server device must not forget, since two reports for one round would show their
 * difference.
 *
 * @param open the round that has readings, or has taken part without any, and no report yet
 * @param reported ascending times that hold every round with a report, and perhaps some without
 */
public record ReportState(@Nullable OpenRound open, List<Window> reported) {
  static final ReportState NONE = new ReportState(null, List.of());

  /** More than one comes only from a clock that leapt, or from rounds without readings. */
  private static final int MAX_SPANS = 8;

  /** Its totals are encrypted, as the state directory holds no value. */
  public record OpenRound(Window round, long events, Nonce nonce, Bytes sealedTotals) {}

  public ReportState {
    reported = List.copyOf(reported);
  }

  boolean hasReported(Window round) {
    return reported.stream().anyMatch(round::overlaps);
  }

  ReportState with(@Nullable OpenRound next) {
    return new ReportState(next, reported);
  }

  /** Joins the two closest spans where they touch, or where there would be too many. */
  ReportState afterReporting(Window round) {
    List<Window> spans = new ArrayList<>(reported);
    spans.add(round);
    spans.sort(Comparator.comparingLong(Window::start));
    IntToLongFunction gapBefore = at -> spans.get(at).start() - spans.get(at - 1).end();
    IntStream.range(1, spans.size())
        .boxed()
        .min(Comparator.comparingLong(gapBefore::applyAsLong))
        .filter(at -> gapBefore.applyAsLong(at) == 0 || spans.size() > MAX_SPANS)
        .ifPresent(
            at ->
                spans.set(
                    at - 1,
                    new Window(spans.get(at - 1).start(), spans.remove(at.intValue()).end())));
    return new ReportState(null, spans);
  }
}
