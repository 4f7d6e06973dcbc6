package io.zeph.cli.internal.init;

import static io.zeph.cli.internal.init.Quoting.comment;
import static io.zeph.cli.internal.init.Quoting.yaml;
import static java.util.stream.Collectors.joining;

import io.zeph.cli.internal.init.ProposedAttribute.Kind;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.text.Durations;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The texts of a proposed schema, policy and query.
 *
 * @param leftOut the reason for each header that has no attribute
 * @param series an enum that tells apart rows of one stream which must not be added up
 */
record Draft(
    String name,
    List<ProposedAttribute> attributes,
    Map<String, String> leftOut,
    @Nullable ProposedAttribute series,
    Terms terms) {
  private static final int MAX_QUERIED = 5;
  private static final int MAX_COMMENTED = 50;

  Draft with(Terms other) {
    return new Draft(name, attributes, leftOut, series, other);
  }

  static Stream<String> describe(Map<String, String> leftOut) {
    return leftOut.entrySet().stream()
        .limit(MAX_COMMENTED)
        .map(each -> "Left out: %s, %s".formatted(comment(each.getKey()), each.getValue()));
  }

  String schema() {
    return """
    # Drafted by zeph init. docs/schemas.md explains each key.
    # A schema is public. These bounds and symbols were taken from your data, so they tell
    # something about it. Prefer the range that a device can measure.
    name: %s
    # A device adds up its readings within a tick, and sends one encrypted record for it.
    tick: %s
    # More readings in a tick are refused. Noise grows with this number.
    maxEventsPerTick: %s
    """
            .formatted(yaml(name), Durations.format(terms.tickMillis()), terms.maxEventsPerTick())
        + metadata()
        + """
        # These are encrypted. A number outside its bounds is refused; they were rounded well outwards.
        # For a median, add `aggregations: [hist]` and `buckets: {width: ...}`; for a variance, `var`.
        streamAttributes:
        """
        + encrypted().map(this::declaration).collect(joining())
        + describe(leftOut).map(each -> "# " + each + ".\n").collect(joining())
        + "# What owners can choose in their policies.\nstreamPolicyOptions:\n"
        + options();
  }

  String policy() {
    String choice =
        terms.isPopulation()
            ? "{option: exact, clients: %s, window: %s}".formatted(terms.clients(), window())
            : "{option: own, window: %s}".formatted(window());
    List<ProposedAttribute> read =
        Stream.concat(queried().stream(), Stream.ofNullable(series)).toList();
    return "# Drafted by zeph init: what an owner allows. docs/policies.md explains each key.\n"
        + trust()
        + "privacyPolicy:\n"
        + encrypted()
            .map(
                each ->
                    "  %s: %s\n"
                        .formatted(yaml(each.name()), read.contains(each) ? choice : "private"))
            .collect(joining());
  }

  String query() {
    List<String> comments =
        new ArrayList<>(List.of("Drafted by zeph init. docs/queries.md has the other statistics."));
    if (series != null) {
      comments.add(
          "Rows measure different things, so numbers have an entry for each %s, in the order of its symbols."
              .formatted(comment(series.name())));
    }
    for (ProposedAttribute each : queried()) {
      if (each.kind() == Kind.COUNTER) {
        comments.add(
            comment(each.name())
                + " only rises or only falls, like a counter. To SUM it, send its increases"
                + " instead.");
      }
    }
    String zone = terms.windows().zone();
    return comments.stream().map(line -> "-- " + line + "\n").collect(joining())
        + "CREATE STREAM %s AS\nSELECT ".formatted(Sql.spelling(name + "Totals"))
        + queried().stream().flatMap(this::statistics).collect(joining(",\n       "))
        + "\nFROM %s\nWINDOW TUMBLING (SIZE %s)".formatted(Sql.spelling(name), windowInSql())
        + (terms.isPopulation() ? "" : "\nGROUP BY STREAM_ID")
        + (zone.equals(Windows.UTC) ? "" : "\nWITH (TIME_ZONE = '%s')".formatted(zone))
        + ";\n";
  }

  List<ProposedAttribute> queried() {
    return encrypted()
        .filter(each -> !each.equals(series))
        .sorted(Comparator.comparing(each -> !each.isNumber()))
        .limit(MAX_QUERIED)
        .toList();
  }

  private Stream<ProposedAttribute> encrypted() {
    return attributes.stream().filter(each -> each.kind() != Kind.METADATA);
  }

  private String metadata() {
    String items =
        attributes.stream()
            .filter(each -> each.kind() == Kind.METADATA)
            .map(each -> "  - {name: %s, type: [string, optional]}\n".formatted(yaml(each.name())))
            .collect(joining());
    return items.isEmpty()
        ? ""
        : "# Facts about a stream, for WHERE and GROUP BY. The server sees them: delete any that"
            + " are private.\n"
            + "metadataAttributes:\n"
            + items;
  }

  private String declaration(ProposedAttribute attribute) {
    List<String> keys = new ArrayList<>(List.of("name: " + yaml(attribute.name())));
    if (!attribute.name().equals(attribute.header())) {
      keys.add("description: " + yaml(attribute.header()));
    }
    if (attribute.isNumber()) {
      NumberRange range = attribute.range();
      int scale = range.scale(terms.digits());
      keys.addAll(
          scale == 0 ? List.of("type: integer") : List.of("type: decimal", "scale: " + scale));
      keys.add("min: " + range.min(scale).toPlainString());
      keys.add("max: " + range.max(scale).toPlainString());
      if (series != null && queried().contains(attribute)) {
        keys.add("by: [" + yaml(series.name()) + "]");
      }
    } else if (attribute.kind() == Kind.ENUM) {
      keys.add("type: enum");
      keys.add(
          attribute.symbols().stream()
              .map(Quoting::yaml)
              .collect(joining(", ", "symbols: [", "]")));
      keys.add("aggregations: [hist]");
    } else {
      keys.add("type: boolean");
    }
    if (attribute.optional()) {
      keys.add("optional: true");
    }
    return "  - " + String.join("\n    ", keys) + "\n";
  }

  private String options() {
    if (!terms.isPopulation()) {
      return "  - {name: own, option: stream-aggregate, window: [%s]}\n".formatted(window());
    }
    return """
      - name: exact
        option: aggregate
        clients: [%1$s]  # the fewest owners in a result
        window: [%2$s]  # the shortest time in a result
        collusion: %3$s  # the share of owners who may give the server their keys
      - name: noisy
        option: dp-aggregate
        clients: [%1$s]
        window: [%2$s]
        collusion: %3$s
        budget: {epsilon: 1, per: %4$s}
    """
        .formatted(
            terms.clients(),
            window(),
            terms.collusion().toPlainString(),
            Durations.format(budgetPeriod()));
  }

  private String trust() {
    if (!terms.isPopulation()) {
      return """
      # There are no other owners to hide among, so the server and analysts see this stream's own
      # statistics for each window. A window with one reading shows that reading, so prefer long ones.
          # Totals over several owners, exact or noisy, need their readings too.
      """;
    }
    // Half for a long window, which can lie in two of the budget's periods.
    long windows = Math.max(2, budgetPeriod() / terms.windows().size().meanMillis());
    BigDecimal epsilon =
        BigDecimal.ONE.divide(BigDecimal.valueOf(windows), new MathContext(1, RoundingMode.DOWN));
    return """
    # Exact totals trust the server not to regroup the owners from window to window, which would
    # give it each one's average. To do without that trust, write `noisy` for `exact` below, and end
    # the query with WITH (EPSILON = %s). docs/threat-model.md compares the two.
    """
            .formatted(epsilon.toPlainString())
        + (terms.clients() < 10
            ? "# The file has few owners, and %s hide each other poorly. Ask for 10 or more in production.\n"
                .formatted(terms.clients())
            : "");
  }

  private Stream<String> statistics(ProposedAttribute attribute) {
    String argument =
        Sql.spelling(attribute.name())
            + (series != null && attribute.isNumber() ? " BY " + Sql.spelling(series.name()) : "");
    Stream<Map.Entry<String, String>> functions =
        switch (attribute.kind()) {
          case NUMBER -> Stream.of(Map.entry("SUM", "sum_"), Map.entry("AVG", "mean_"));
          case COUNTER -> Stream.of(Map.entry("AVG", "mean_"));
          case BOOLEAN -> Stream.of(Map.entry("AVG", "share_"));
          case ENUM -> Stream.of(Map.entry("MODE", "usual_"));
          case METADATA -> Stream.of();
        };
    return Stream.concat(functions, Stream.of(Map.entry("COUNT", "n_")))
        .map(
            each ->
                "%s(%s) AS %s"
                    .formatted(
                        each.getKey(), argument, Sql.spelling(each.getValue() + attribute.name())));
  }

  private long budgetPeriod() {
    return Math.max(Cadence.DAY, terms.windows().size().meanMillis());
  }

  private String window() {
    return Durations.format(terms.windows().size().meanMillis());
  }

  private String windowInSql() {
    Duration size = Duration.ofMillis(terms.windows().size().meanMillis());
    if (size.toDays() > 0) {
      return size.toDays() + (size.toDays() == 1 ? " DAY" : " DAYS");
    }
    return size.toHours() > 0 ? size.toHours() + " HOUR" : size.toMinutes() + " MINUTE";
  }
}
