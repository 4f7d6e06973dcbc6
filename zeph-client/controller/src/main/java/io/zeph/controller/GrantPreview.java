package io.zeph.controller;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a request for a grant would do, if it were made now.
 *
 * @param problem why it would be refused, or null. Both lists are empty if there is one.
 * @param grants one for each stream, with the keys for all past time released
 * @param exposures what it reveals together with earlier grants, which the owner must accept
 */
public record GrantPreview(
    @Nullable Problem problem, List<GrantInfo> grants, List<Exposure> exposures) {
  /**
   * Why a request is refused.
   *
   * @param code {@code invalid_view}, {@code view_taken}, {@code invalid_grantee}, {@code
   *     invalid_streams}, {@code invalid_attributes}, {@code invalid_resolution}, {@code
   *     invalid_range}, {@code too_many_windows}, {@code too_many_keys}, {@code too_many_grants},
   *     {@code suspended} or {@code certificate_invalid}
   */
  public record Problem(String code, String message) {}

  /**
   * Totals that the new grant and an earlier one reveal together, and neither does alone.
   *
   * @param view the earlier grant's
   * @param sameGrantee whether one reader holds both; otherwise two would have to join forces
   * @param from with {@code until}, the time whose total is revealed. Both are null if the grants
   *     instead reveal shorter windows than either allows.
   */
  public record Exposure(
      String view,
      String stream,
      List<String> attributes,
      boolean sameGrantee,
      @Nullable Instant from,
      @Nullable Instant until) {}
}
