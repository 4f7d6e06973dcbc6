package io.zeph.controller;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adjacent windows of one stream for which the controller gave a token to one query. The result of
 * a window may still have been withheld for lack of another owner's token.
 *
 * @param scope {@code population}, {@code stream} or {@code events}
 * @param attributes all that the results tell something about
 * @param epsilon the cost of each window; zero for exact results
 * @param leastOwners the fewest counted owners in any of the windows. With trustees a controller
 *     knows only the floor, and gives that here and in {@code mostOwners}.
 * @param lastIssued when the latest token was issued
 * @param function the name of the proved function whose outputs were released in place of totals,
 *     if any
 */
public record ReleaseInfo(
    String stream,
    String service,
    String query,
    String scope,
    List<String> attributes,
    Instant from,
    Instant until,
    long windows,
    BigDecimal epsilon,
    int leastOwners,
    int mostOwners,
    Instant lastIssued,
    @Nullable String function) {

  /** One of totals or readings. */
  public ReleaseInfo(
      String stream,
      String service,
      String query,
      String scope,
      List<String> attributes,
      Instant from,
      Instant until,
      long windows,
      BigDecimal epsilon,
      int leastOwners,
      int mostOwners,
      Instant lastIssued) {
    this(
        stream,
        service,
        query,
        scope,
        attributes,
        from,
        until,
        windows,
        epsilon,
        leastOwners,
        mostOwners,
        lastIssued,
        null);
  }
}
