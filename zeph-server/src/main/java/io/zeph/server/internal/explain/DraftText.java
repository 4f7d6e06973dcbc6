package io.zeph.server.internal.explain;

import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.FunctionOffer;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.PolicyOption;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.text.RecipientText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Writes the SQL of a query of one attribute that fits some owners' policies. */
record DraftText(String name, Schema schema, Attribute attribute, OwnerChoices.Terms terms) {
  private static final long MINUTE = 60_000;

  private static final Map<String, String> UNITS =
      Map.of(
          "ms",
          "MILLISECOND",
          "s",
          "SECOND",
          "m",
          "MINUTE",
          "h",
          "HOUR",
          "d",
          "DAY",
          "w",
          "WEEK",
          "mo",
          "MONTH",
          "q",
          "QUARTER",
          "y",
          "YEAR");

  /** Select lists that the terms may allow, the most telling first. */
  List<String> selections() {
    Optional<FunctionOffer> offer = offer();
    if (offer.isPresent()) {
      return calls(offer.get().function()).stream().toList();
    }
    Limits limits = terms.choice().limits();
    String x = Sql.spelling(attribute.name());
    String onlyWhere = limits.onlyWhere();
    String filter = onlyWhere == null ? "" : " FILTER (WHERE " + Sql.spelling(onlyWhere) + ")";
    String buckets =
        limits.edges().isEmpty()
            ? ""
            : limits.edges().stream()
                .map(edge -> attribute.decode(edge).toPlainString())
                .collect(Collectors.joining(", ", " BUCKETS (", ")"));
    String mean = "AVG(" + x + ")" + filter + " AS mean";
    String shape = "HISTOGRAM(" + x + buckets + ")" + filter + " AS shape";
    String count = "COUNT(" + x + ")" + filter + " AS n";
    return List.of(mean + ",\n       " + shape, mean, shape, count);
  }

  /**
   * @param epsilonMicros 0 for exact results
   * @param endMillis or {@link Spans#NEVER}
   */
  String sql(String selection, TimeLength window, long epsilonMicros, long endMillis) {
    List<String> properties = new ArrayList<>();
    if (epsilonMicros > 0) {
      properties.add("EPSILON = " + Budget.epsilon(epsilonMicros).toPlainString());
    }
    if (endMillis != Spans.NEVER) {
      properties.add("END_TIME = '" + Instant.ofEpochMilli(endMillis) + "'");
    }
    if (offer().filter(each -> !schema.functions().contains(each.function())).isPresent()) {
      // The option has parameters of its own. Its name is quoted for YAML, and then for SQL.
      String option =
          "\"" + terms.choice().option().replace("\\", "\\\\").replace("\"", "\\\"") + "\"";
      properties.add("PARAMETERS = '" + option.replace("'", "''") + "'");
    }
    offer().ifPresent(each -> properties.add("TIME_ZONE = '" + each.zone() + "'"));
    PublicKeys recipient = terms.recipient();
    if (recipient != null) {
      properties.add("RECIPIENT = '" + RecipientText.format(recipient) + "'");
    }
    return "CREATE STREAM %s%s AS\nSELECT %s\nFROM %s\nWINDOW TUMBLING (SIZE %s%s)%s;"
        .formatted(
            Sql.spelling(name),
            properties.isEmpty() ? "" : " WITH (" + String.join(", ", properties) + ")",
            selection,
            Sql.spelling(schema.name()),
            size(window),
            window.meanMillis() < MINUTE ? ", GRACE PERIOD 3 SECONDS" : "",
            terms.choice().kind() == OptionKind.STREAM_AGGREGATE || offer().isPresent()
                ? "\nGROUP BY STREAM_ID"
                : "");
  }

  private Optional<FunctionOffer> offer() {
    return schema.options().stream()
        .filter(option -> option.name().equals(terms.choice().option()))
        .findFirst()
        .map(PolicyOption::offer);
  }

  /** Selects the stream and each of the function's outputs. */
  private Optional<String> calls(ProvedFunction function) {
    String call =
        function.name()
            + function.attributes().stream()
                .map(Sql::spelling)
                .collect(Collectors.joining(", ", "(", ""));
    return FunctionShape.of(schema, function, terms.choice().window())
        .map(shape -> shape.program().outputs())
        .map(
            outputs ->
                outputs.stream()
                    .map(
                        output ->
                            "%s%s) AS %s"
                                .formatted(
                                    call,
                                    outputs.size() == 1 ? "" : ", '" + output.name() + "'",
                                    Sql.spelling(output.name())))
                    .collect(Collectors.joining(",\n       ", "STREAM_ID,\n       ", "")));
  }

  private static String size(TimeLength window) {
    String spelled = window.toString();
    String amount = spelled.replaceAll("\\D", "");
    return amount
        + " "
        + UNITS.get(spelled.substring(amount.length()))
        + (amount.equals("1") ? "" : "S");
  }
}
