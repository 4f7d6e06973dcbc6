package io.zeph.reader.internal;

import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Finds the grants under which a reader can ask for some time. */
final class Coverage {
  /** Time to ask for under one grant. */
  record Part(HeldGrant grant, long fromTick, long untilTick) {}

  private final List<HeldGrant> all;
  private final List<HeldGrant> fitting;
  private final String wanted;

  /** {@code wanted} says in words what the fitting grants open. */
  Coverage(List<HeldGrant> all, List<HeldGrant> fitting, String wanted) {
    this.all = all;
    this.fitting =
        fitting.stream().sorted(Comparator.comparing(each -> each.terms().resolution())).toList();
    this.wanted = wanted;
  }

  /** Throws {@link PolicyRefusedException} unless the grants tile the range. */
  List<Part> of(TickRange range) {
    List<Part> parts = new ArrayList<>(1);
    for (long at = range.from(); at < range.until(); at = parts.get(parts.size() - 1).untilTick()) {
      Part best = null;
      for (HeldGrant grant : fitting) {
        TickRange open =
            new TickRange(at, range.until())
                .within(grant.terms().range())
                .wholeWindows(grant.terms().resolution());
        if (open.from() == at && open.until() > (best == null ? at : best.untilTick())) {
          best = new Part(grant, at, open.until());
        }
      }
      if (best == null) {
        throw refusal(range);
      }
      parts.add(best);
    }
    return parts;
  }

  private PolicyRefusedException refusal(TickRange range) {
    HeldGrant any = all.get(0);
    return new PolicyRefusedException(
        "no grant opens %s of %s from %s until %s: %s"
            .formatted(
                wanted,
                Suggestions.quote(any.stream()),
                any.time(range.from()),
                any.time(range.until()),
                all.stream().map(HeldGrant::describe).collect(Collectors.joining("; "))));
  }
}
