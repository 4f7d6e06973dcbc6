package io.zeph.reader.internal;

import io.zeph.reader.Missing;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.text.Suggestions;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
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

  /**
   * Throws {@link PolicyRefusedException} unless the grants tile all but the range's {@link
   * #future}.
   */
  List<Part> of(TickRange whole) {
    TickRange range = new TickRange(whole.from(), future(whole).from());
    List<Part> parts = new ArrayList<>(1);
    if (!tile(range, parts, new HashSet<>())) {
      throw refusal(range);
    }
    return parts;
  }

  /** The end of a range that was still to come when a pass was made. It is missing, not refused. */
  TickRange future(TickRange range) {
    HeldGrant any = all.get(0);
    long present = any.pass() == null ? range.until() : any.terms().range().until();
    return new TickRange(Math.max(range.from(), Math.min(range.until(), present)), range.until());
  }

  /** Notes the {@link #future} of a range, after all that is missing before it. */
  void omitFuture(TickRange range, MissingTime missing) {
    TickRange future = future(range);
    if (!future.isEmpty()) {
      missing.add(future.from(), future.until(), Missing.Reason.HOLE);
    }
  }

  /**
   * Covers a range with parts, by backtracking. It tries long parts first, but one may have to end
   * early, at a border that the next grant's resolution has too.
   */
  private boolean tile(TickRange rest, List<Part> parts, Set<Long> tried) {
    if (rest.isEmpty()) {
      return true;
    }
    if (!tried.add(rest.from())) {
      return false;
    }
    for (Part part : startsOf(rest)) {
      parts.add(part);
      if (tile(new TickRange(part.untilTick(), rest.until()), parts, tried)) {
        return true;
      }
      parts.remove(parts.size() - 1);
    }
    return false;
  }

  private Collection<Part> startsOf(TickRange range) {
    Map<Long, Part> byEnd = new TreeMap<>(Comparator.reverseOrder());
    for (HeldGrant grant : fitting) {
      long resolution = grant.terms().resolution();
      TickRange open = range.within(grant.terms().range()).wholeWindows(resolution);
      if (open.from() == range.from()) {
        for (HeldGrant next : fitting) {
          long shared = leastCommonMultiple(resolution, next.terms().resolution());
          long end = open.until() - open.until() % shared;
          if (end > open.from()) {
            byEnd.putIfAbsent(end, new Part(grant, open.from(), end));
          }
        }
      }
    }
    return byEnd.values();
  }

  /** Both divide the skip period, so it is no longer than that. */
  private static long leastCommonMultiple(long a, long b) {
    return a / BigInteger.valueOf(a).gcd(BigInteger.valueOf(b)).longValueExact() * b;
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
