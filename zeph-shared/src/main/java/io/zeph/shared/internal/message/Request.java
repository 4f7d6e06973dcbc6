package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Window;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks a party to take part in a window, with evidence that one of its streams has records for all
 * of it. It travels in a {@link RequestBatch}.
 *
 * @param route repeats the plan's, so that a party without the plan can say so
 * @param party the id of the party that the roster names for the stream
 * @param member the stream's seat on the roster
 * @param marks the window's two borders, with the skip borders between them
 * @param links every restart of the producer between the first mark and the last, in order
 * @param counts null unless the plan needs them and the device proves them
 * @param attempt how often the window has been run under this plan before
 * @param batches for a proved function, the sensor's batches in place of marks and links
 */
public record Request(
    Bytes plan,
    String route,
    Bytes party,
    Window window,
    int member,
    int epoch,
    long chain,
    List<Mark> marks,
    List<Link> links,
    @Nullable SummedCounts counts,
    int attempt,
    List<SealedBatch> batches) {
  /** Keeps one request within a message. */
  public static final int MAX_MARKS_AND_LINKS = 10_000;

  /** About what a mark or a link takes in a message, and what a request does beside them. */
  private static final int PART_BYTES = 48;

  /** One for a stream's totals. */
  public Request(
      Bytes plan,
      String route,
      Bytes party,
      Window window,
      int member,
      int epoch,
      long chain,
      List<Mark> marks,
      List<Link> links,
      @Nullable SummedCounts counts,
      int attempt) {
    this(
        plan, route, party, window, member, epoch, chain, marks, links, counts, attempt, List.of());
  }

  int size() {
    return PART_BYTES * (1 + marks.size() + links.size())
        + (counts == null ? 0 : 2 * Long.BYTES * counts.low().length())
        + (batches.isEmpty() ? 0 : batches.stream().mapToInt(SealedBatch::size).sum());
  }
}
