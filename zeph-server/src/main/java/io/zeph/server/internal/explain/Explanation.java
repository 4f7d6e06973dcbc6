package io.zeph.server.internal.explain;

import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.message.NoiseShares;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.planner.Planning;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.text.RecipientText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Says in words how a query would run. */
public final class Explanation {
  private static final int GROUPS_SHOWN = 50;

  private static final String EXACT_TRUST =
      "this server, not to regroup them from window to window: exact totals of changing sets"
          + " give away each owner's average. Only noise (EPSILON) prevents that";

  private final List<List<String>> lines = new ArrayList<>();

  private Explanation() {}

  /** Pairs of a property and its value. A property can repeat. */
  public static List<List<String>> of(BoundQuery query, Period period, Planning planning) {
    return of(query, period.fromMillis(), period, planning, TimeLimits.DEFAULT);
  }

  /** The same under a server's limits, for a query that may have begun before that period. */
  static List<List<String>> of(
      BoundQuery query, long firstMillis, Period period, Planning planning, TimeLimits limits) {
    Explanation text = new Explanation();
    Disclosure disclosure = query.disclosure();
    text.add("schema", query.schema().name());
    text.add(
        "window",
        "%s in %s%s, grace period %s"
            .formatted(
                disclosure.windows().size(),
                disclosure.windows().zone(),
                disclosure.windows().offset().amount() == 0
                    ? ""
                    : ", offset " + disclosure.windows().offset(),
                Durations.format(query.graceMillis())));
    text.describeLateness(query, planning, limits.maxLatePeriod().toMillis());
    text.add("first window", Instant.ofEpochMilli(firstMillis).toString());
    text.add("reads", String.join(", ", query.outputMap().sources()));
    text.add("fields", String.join(", ", query.projection().fields()));
    if (query.projection().hasHaving()) {
      text.add("having", "a window that does not pass is decrypted and spent all the same");
    }
    text.add("streams matching", String.valueOf(planning.matching()));
    text.add("streams qualifying", String.valueOf(planning.qualifying()));
    planning.reasons().forEach(reason -> text.add("left out", reason));
    text.add("groups", String.valueOf(planning.groups().size()));
    planning.regroupings().values().stream()
        .min(Long::compare)
        .ifPresent(
            first ->
                text.add(
                    "moves",
                    "changes of metadata alter some groups from %s on; these figures are for the time before"
                        .formatted(Instant.ofEpochMilli(first))));
    PublicKeys recipient = query.recipient();
    if (recipient != null) {
      text.add("recipient", RecipientText.format(recipient));
    }
    if (disclosure.noisy()) {
      text.add("epsilon per window", Budget.epsilon(disclosure.epsilonMicros()).toPlainString());
    }
    if (disclosure.scope() == Disclosure.Scope.POPULATION) {
      planning.groups().stream()
          .limit(GROUPS_SHOWN)
          .forEach(group -> text.describe(query, period, group));
    }
    return List.copyOf(text.lines);
  }

  /** Tells a group from the query's others. */
  static String nameOf(Group group) {
    return group.identity().isEmpty()
        ? "streams without that metadata"
        : group.identity().entrySet().stream()
            .map(each -> each.getKey() + " = " + each.getValue())
            .collect(Collectors.joining(", "));
  }

  private void describeLateness(BoundQuery query, Planning planning, long mostMillis) {
    long millis = Math.min(query.lateMillis(), mostMillis);
    add(
        "late period",
        "%s%s, %s"
            .formatted(
                Durations.format(millis),
                millis < query.lateMillis() ? " (this server's maxLatePeriod)" : "",
                millis == 0
                    ? "so no window recovers by itself"
                    : "in which a withheld window can recover"));
    if (query.disclosure().scope() == Disclosure.Scope.EVENTS) {
      return;
    }
    if (!query.emitChanges()) {
      add("emit", "final: late streams do not change a released row");
    } else if (millis == 0) {
      add("emit", "changes, but without a late period no row is revised");
    } else {
      boolean twoServer =
          planning.groups().stream().anyMatch(group -> !group.protocol().allowsRepairs());
      add(
          "emit",
          "changes: late streams that meet a floor of their own revise a released row"
              + (twoServer ? ", except under two-server" : ""));
    }
  }

  private void describe(BoundQuery query, Period period, Group group) {
    String where =
        query.groupBy().stream()
            .map(name -> name + " = " + group.labels().getOrDefault(name, "NULL"))
            .collect(Collectors.joining(", "));
    String prefix = where.isEmpty() ? "" : where + ": ";
    if (group.roster().isEmpty()) {
      add(
          "floor",
          prefix + "not met, so windows are withheld (" + group.emptyReason().code() + ")");
      return;
    }
    add(
        "floor",
        "%s%d of %d counted owners, assuming that %d collude"
            .formatted(prefix, group.floor(), group.countedOwners(), group.colluders()));

    add("protocol", prefix + group.protocol().spelling());
    if (!query.disclosure().noisy() && group.countedOwners() > 0) {
      add("owners trust", prefix + EXACT_TRUST);
    }
    add(
        "owners trust",
        "%s%s, and that at most %d other owners side with the server"
            .formatted(prefix, group.choice().trust(group), group.colluders()));
    group.cells(query).ifPresent(cells -> describeCells(prefix, cells.threshold(), group));
    group.choice().explain(group, period, (property, value) -> add(property, prefix + value));
    NoiseShares shares = group.choice().noise(group);
    query
        .projection()
        .describeNoise(shares.added(), shares.perDraw())
        .forEach(noise -> add("noise", prefix + noise));
  }

  private void describeCells(String prefix, int threshold, Group group) {
    add(
        "small cells",
        "%sstatistics of values that fewer than %d owners had are null"
            .formatted(prefix, threshold));
    long unproved =
        group.roster().stream()
            .filter(each -> each.demands().counted())
            .map(each -> each.stream().devices())
            .filter(devices -> !devices.get(devices.size() - 1).equipment().provesCounts())
            .count();
    if (unproved > 0) {
      add(
          "small cells",
          "%s%d of the devices cannot show that they had a value, so more may be null until they get new credentials"
              .formatted(prefix, unproved));
    }
  }

  private void add(String property, String value) {
    lines.add(List.of(property, value));
  }
}
