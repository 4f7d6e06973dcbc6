package io.zeph.server.internal.explain;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.planner.Planning;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.text.RecipientText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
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
    return of(query, period.fromMillis(), period, planning);
  }

  /** The same for a query that began before the period that was planned. */
  static List<List<String>> of(
      BoundQuery query, long firstMillis, Period period, Planning planning) {
    Explanation text = new Explanation();
    Disclosure disclosure = query.disclosure();
    text.add("schema", query.schema().name());
    text.add(
        "window",
        "%s in %s, grace period %s"
            .formatted(
                Durations.format(disclosure.windows().sizeMillis()),
                disclosure.windows().zone(),
                Durations.format(query.graceMillis())));
    text.add("first window", Instant.ofEpochMilli(firstMillis).toString());
    text.add("reads", String.join(", ", query.outputMap().sources()));
    text.add("fields", String.join(", ", query.projection().fields()));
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
    boolean pairwise = group.protocol() == Protocol.PAIRWISE;
    add("protocol", prefix + group.protocol().spelling());
    if (!query.disclosure().noisy() && group.countedOwners() > 0) {
      add("owners trust", prefix + EXACT_TRUST);
    }
    add("owners trust", prefix + trustOf(group));
    group.cells(query).ifPresent(cells -> describeCells(prefix, cells.threshold(), group));
    if (group.protocol() == Protocol.TWO_SERVER) {
      add(
          "fixed window",
          prefix
              + "each device fixed the window of %s when it encrypted, so no query can have another"
                  .formatted(Durations.format(query.disclosure().windows().sizeMillis())));
      describeReplacedDevices(prefix, period, group);
    }
    int shares =
        pairwise ? group.countedOwners() : group.protocol().wholeDraws(group.trustees().size());
    query
        .projection()
        .describeNoise(shares, pairwise ? shares - group.colluders() : 1)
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
            .map(each -> each.listing().devices())
            .filter(devices -> !devices.get(devices.size() - 1).equipment().provesCounts())
            .count();
    if (unproved > 0) {
      add(
          "small cells",
          "%s%d of the devices cannot show that they had a value, so more may be null until they get new credentials"
              .formatted(prefix, unproved));
    }
  }

  /** A roster has one device for each stream, and all past windows share a roster. */
  private void describeReplacedDevices(String prefix, Period period, Group group) {
    LongSummaryStatistics borders =
        group.roster().stream()
            .mapToLong(Candidate::reportsFromMillis)
            .filter(from -> from > period.fromMillis())
            .summaryStatistics();
    if (borders.getCount() > 0) {
      add(
          "replaced devices",
          "%s%d of the streams got new devices, the first at %s, and count only from then on. Their earlier windows need a query that ends there"
              .formatted(prefix, borders.getCount(), Instant.ofEpochMilli(borders.getMin())));
    }
  }

  private static String trustOf(Group group) {
    String others = "at most %d other owners side with the server".formatted(group.colluders());
    if (group.trustees().isEmpty()) {
      return "no third party, and that " + others;
    }
    if (group.protocol() == Protocol.TWO_SERVER) {
      return "that this server and the light server %s stay apart, since the two together could read everything, and that %s"
          .formatted(group.trustees().get(0).name(), others);
    }
    List<String> trustees = new ArrayList<>();
    for (Identity trustee : group.trustees()) {
      long naming =
          group.roster().stream()
              .filter(each -> each.listing().policy().trustees().contains(trustee.name()))
              .map(Candidate::owner)
              .distinct()
              .count();
      trustees.add("%s (named by %d)".formatted(trustee.name(), naming));
    }
    return "that one of the trustees %s is honest, and that %s"
        .formatted(String.join(", ", trustees), others);
  }

  private void add(String property, String value) {
    lines.add(List.of(property, value));
  }
}
