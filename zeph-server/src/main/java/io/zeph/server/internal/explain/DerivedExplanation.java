package io.zeph.server.internal.explain;

import io.zeph.query.internal.derived.Derivation;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.RowWindows;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.Source;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Says in words where a derived query's rows come from. */
final class DerivedExplanation {
  private DerivedExplanation() {}

  static List<List<String>> of(Derivation derivation, Source source) {
    Bound query = derivation.query();
    String name = source.launch().name();
    Period period = source.period();
    List<List<String>> lines = new ArrayList<>();
    lines.add(List.of("derived from", name));
    lines.add(
        List.of(
            "reads",
            "the %s that %s has published, and so only its streams"
                .formatted(derivation.input(), name)));
    lines.add(List.of("spends", "nothing: no time, no epsilon, and no controller is asked"));
    lines.add(List.of("schema", query.schema().name()));
    lines.add(List.of("window", windowOf(query.windows())));
    lines.add(List.of("first window", Instant.ofEpochMilli(period.fromMillis()).toString()));
    if (period.fromMillis() < source.covered().fromMillis()) {
      lines.add(
          List.of(
              "partial",
              "%s has nothing before %s"
                  .formatted(name, Instant.ofEpochMilli(source.covered().fromMillis()))));
    }
    if (period.untilMillis() > source.covered().untilMillis()) {
      lines.add(
          List.of(
              "partial",
              "%s has nothing after %s"
                  .formatted(name, Instant.ofEpochMilli(source.covered().untilMillis()))));
    }
    lines.add(
        List.of(
            "emit",
            query.emitChanges()
                ? "changes: every change of a part revises the row"
                : "final: a partial or withheld row is replaced if a part recovers, but a released"
                    + " one stays"));
    lines.add(List.of("fields", String.join(", ", derivation.shape().fields())));
    if (derivation.readsTotals()) {
      lines.add(List.of("own run", "WITH (DERIVED = FALSE) asks the owners instead"));
    }
    return lines;
  }

  /** Adds to the plan of a query that runs its own steps. */
  static List<List<String>> withHops(List<List<String>> plan, BoundQuery query) {
    if (!query.windows().isHopping()) {
      return plan;
    }
    List<List<String>> lines = new ArrayList<>();
    for (List<String> line : plan) {
      lines.add(
          line.get(0).equals("fields")
              ? List.of("fields", String.join(", ", new Derivation(query, query).shape().fields()))
              : line);
      if (line.get(0).equals("window")) {
        lines.add(
            List.of(
                "hopping",
                "owners release those windows, and each row adds up %d of them"
                    .formatted(query.steps())));
      }
    }
    return lines;
  }

  private static String windowOf(RowWindows windows) {
    String step =
        "%s in %s%s"
            .formatted(
                windows.step().size(),
                windows.step().zone(),
                windows.step().offset().amount() == 0 ? "" : ", offset " + windows.step().offset());
    return windows.isHopping() ? "hopping, %d steps of %s".formatted(windows.steps(), step) : step;
  }
}
