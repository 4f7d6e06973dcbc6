package io.zeph.controller.internal.grant;

import io.zeph.controller.GrantPreview.Exposure;
import io.zeph.shared.internal.history.TickRange;
import java.util.List;
import java.util.Optional;

/**
 * Finds what two grants of one stream reveal together that neither does alone. Any two border keys
 * without a skip border between them open the sum between them, whichever grants they came from.
 */
final class CombinedExposure {
  private CombinedExposure() {}

  static Optional<Exposure> of(StoredGrant next, StoredGrant earlier, TickConverter ticks) {
    List<String> common =
        next.attributes().stream().filter(earlier.attributes()::contains).toList();
    if (common.isEmpty() || earlier.reach().isEmpty()) {
      return Optional.empty();
    }
    boolean same = next.grantee().equals(earlier.grantee());
    if (next.reach().overlaps(earlier.reach().from(), earlier.reach().until())
        && next.resolution() % earlier.resolution() != 0
        && earlier.resolution() % next.resolution() != 0) {
      return Optional.of(new Exposure(earlier.view(), next.stream(), common, same, null, null));
    }
    long skip = ticks.schema().skipTicks();
    return revealed(next, earlier, skip)
        .or(() -> revealed(earlier, next, skip))
        .map(
            time ->
                new Exposure(
                    earlier.view(),
                    next.stream(),
                    common,
                    same,
                    ticks.time(time.from()),
                    ticks.time(time.until())));
  }

  static String warning(Exposure exposure) {
    return "With the view '%s', %s could work out the totals of %s in '%s' %s."
        .formatted(
            exposure.view(),
            exposure.sameGrantee() ? "this grantee" : "the two grantees together",
            String.join(", ", exposure.attributes()),
            exposure.stream(),
            exposure.from() == null
                ? "in shorter windows than either grant allows"
                : "from " + exposure.from() + " until " + exposure.until());
  }

  private static Optional<TickRange> revealed(StoredGrant one, StoredGrant other, long skip) {
    TickRange own = one.reach();
    TickRange theirs = other.reach();
    if (own.until() < theirs.from()) {
      boolean separated = own.until() % skip == 0 || own.until() / skip != theirs.from() / skip;
      return separated ? Optional.empty() : Optional.of(new TickRange(own.until(), theirs.from()));
    }
    if (!own.overlaps(theirs.from(), theirs.until())) {
      return Optional.empty();
    }
    // A finer grant that starts or ends inside a coarser one's window gives away the window's rest.
    long window = other.resolution();
    if (own.from() > theirs.from() && own.from() % window != 0) {
      return Optional.of(new TickRange(own.from() - own.from() % window, own.from()));
    }
    return own.until() < theirs.until() && own.until() % window != 0
        ? Optional.of(new TickRange(own.until(), own.until() - own.until() % window + window))
        : Optional.empty();
  }
}
