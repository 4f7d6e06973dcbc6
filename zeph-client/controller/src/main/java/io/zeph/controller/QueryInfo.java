package io.zeph.controller;

import io.zeph.shared.internal.text.Durations;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query whose current plan lists a stream.
 *
 * @param scope {@code population}, {@code stream} or {@code events}
 * @param attributes all that its results tell something about
 * @param epsilon the cost of each window; zero for exact results
 * @param floor the fewest counted owners with which a window opens
 * @param refusal the code of the reason why the controller keeps the stream out, if it does
 * @param trustees the names of the plan's trustees; none under the pairwise protocol
 * @param recipient the public key of the only one who can read the results, if there is one
 * @param windowText the window as a schema spells it, such as {@code 30m} or {@code 1mo}. In {@code
 *     window} a month has its mean length.
 * @param function the name of the proved function that it calls, if any
 */
public record QueryInfo(
    String service,
    String query,
    String scope,
    List<String> attributes,
    Duration window,
    BigDecimal epsilon,
    int floor,
    int rosterSize,
    @Nullable String refusal,
    List<String> trustees,
    @Nullable String recipient,
    String windowText,
    @Nullable String function) {

  /** One with a fixed window. */
  public QueryInfo(
      String service,
      String query,
      String scope,
      List<String> attributes,
      Duration window,
      BigDecimal epsilon,
      int floor,
      int rosterSize,
      @Nullable String refusal,
      List<String> trustees,
      @Nullable String recipient) {
    this(
        service,
        query,
        scope,
        attributes,
        window,
        epsilon,
        floor,
        rosterSize,
        refusal,
        trustees,
        recipient,
        Durations.format(window.toMillis()),
        null);
  }
}
