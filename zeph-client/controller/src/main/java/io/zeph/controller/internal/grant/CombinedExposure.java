package io.zeph.controller.internal.grant;

import io.zeph.shared.internal.history.TickRange;
import java.util.List;
import java.util.Optional;

/**
 * Finds what two grants of one stream reveal together that neither does alone. Any two border keys
 * without a skip border between them open the sum between them, whichever grants they came from.
 */
final class CombinedExposure {
  private CombinedExposure() {}

  static Optional<String> of(StoredGrant next, StoredGrant earlier, TickConverter ticks) {
    List<String> common =
        next.attributes().stream().filter(earlier.attributes()::contains).toList();
    if (common.isEmpty() || earlier.reach().isEmpty()) {
      return Optional.empty();
    }
    String who =
        next.grantee().equals(earlier.grantee())
            ? "this grantee could"
            : "the two grantees together could";
    return revealed(next, earlier, ticks)
        .or(() -> revealed(earlier, next, ticks))
        .map(
            what ->
                "With the view '%s', %s work out the totals of %s in '%s' %s."
                    .formatted(
                        earlier.view(), who, String.join(", ", common), next.stream(), what));
  }

  private static Optional<String> revealed(
      StoredGrant one, StoredGrant other, TickConverter ticks) {
    long skip = ticks.schema().skipTicks();
    TickRange own = one.reach();
    TickRange theirs = other.reach();
    if (own.until() < theirs.from()) {
      boolean separated = own.until() % skip == 0 || own.until() / skip != theirs.from() / skip;
      return separated
          ? Optional.empty()
          : Optional.of(between(/* from= */ own.until(), /* until= */ theirs.from(), ticks));
    }
    if (!own.overlaps(theirs.from(), theirs.until())) {
      return Optional.empty();
    }
    if (one.resolution() % other.resolution() != 0 && other.resolution() % one.resolution() != 0) {
      return Optional.of("in shorter windows than either grant allows");
    }
    // A finer grant that starts or ends inside a coarser one's window gives away the window's rest.
    long window = other.resolution();
    if (own.from() > theirs.from() && own.from() % window != 0) {
      return Optional.of(between(own.from() - own.from() % window, own.from(), ticks));
    }
    return own.until() < theirs.until() && own.until() % window != 0
        ? Optional.of(between(own.until(), own.until() - own.until() % window + window, ticks))
        : Optional.empty();
  }

  private static String between(long from, long until, TickConverter ticks) {
    return "from " + ticks.time(from) + " until " + ticks.time(until);
  }
}
