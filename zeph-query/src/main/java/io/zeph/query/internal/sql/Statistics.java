package io.zeph.query.internal.sql;

import io.zeph.query.internal.result.Distribution;
import io.zeph.query.internal.result.Moment;
import io.zeph.query.internal.result.Regression;
import io.zeph.query.internal.result.Series;
import io.zeph.query.internal.result.Statistic;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Predicate;
import io.zeph.shared.internal.schema.Term;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the columns of the schema from which a function is computed. */
final class Statistics {
  static final List<Integer> ONE_CELL = List.of(0, 1);

  /** TOPK repeats equal values, so only its k bounds the size of a row. */
  private static final int MAX_LARGEST = 1000;

  /** What a query asks of a column, by the schema's names. */
  private record Wanted(
      List<String> operands, Term term, @Nullable String by, @Nullable String filter) {
    static Wanted of(
        List<Attribute> operands, Term term, @Nullable Attribute by, @Nullable Predicate filter) {
      return new Wanted(
          operands.stream().map(Attribute::name).toList(),
          term,
          by == null ? null : by.name(),
          filter == null ? null : filter.name());
    }
  }

  private final SchemaNames schemaNames;
  private final QueryProperties.TopK topK;
  private final Map<Wanted, Column> columns = new HashMap<>();

  Statistics(SchemaNames schemaNames, QueryProperties.TopK topK) {
    this.topK = topK;
    this.schemaNames = schemaNames;
    for (Column column : schemaNames.schema().columns()) {
      for (Term term : column.terms()) {
        columns.putIfAbsent(
            Wanted.of(column.operands(), term, column.by(), column.filter()), column);
      }
    }
  }

  Statistic bind(String name, FunctionCall call) {
    return call.among(Moment.Function.values())
        .map(function -> moment(name, function, call))
        .or(() -> call.among(Distribution.Function.values()).map(f -> distribution(name, f, call)))
        .or(() -> call.among(Regression.Function.values()).map(f -> regression(name, f, call)))
        .orElseThrow(() -> call.unknown(functions()));
  }

  @Nullable Predicate filter(FunctionCall call) {
    FieldContext name = call.predicate();
    return name == null ? null : schemaNames.predicate(name);
  }

  private Statistic moment(String name, Moment.Function function, FunctionCall call) {
    call.requireArguments("attribute");
    Attribute x =
        function == Moment.Function.COUNT ? schemaNames.attribute(call.name(0)) : summable(call, 0);
    FieldContext byName = call.by();
    Attribute by = byName == null ? null : schemaNames.attribute(byName);
    Predicate filter = filter(call);
    if (by == null) {
      call.refuseBuckets();
    }
    List<Series> series = new ArrayList<>();
    for (Term term : function.terms()) {
      Column column =
          column(List.of(x), term, by, filter)
              .orElseThrow(() -> call.error(MissingDeclarations.missing(x, term, by, filter)));
      series.add(
          new Series(column, term, by == null ? ONE_CELL : Buckets.cuts(by, call.buckets())));
    }
    return new Moment(name, function, series);
  }

  private Statistic distribution(String name, Distribution.Function typed, FunctionCall call) {
    Distribution.Function function =
        typed == Distribution.Function.TOPK && topK == QueryProperties.TopK.MOST_FREQUENT
            ? Distribution.Function.MOST_FREQUENT
            : typed;
    BigDecimal parameter = parameter(function, call);
    call.refuseBy();
    Attribute of = schemaNames.attribute(call.name(0));
    if (function == Distribution.Function.RANGE && !of.isNumber()) {
      throw Errors.at(call.name(0), "RANGE needs a number, which " + of.name() + " is not");
    }
    if (function == Distribution.Function.TOPK && !of.isNumber()) {
      throw Errors.at(
          call.name(0),
          "TOPK gives the largest numbers, but %s is not a number; use MOST_FREQUENT"
              .formatted(of.name()));
    }
    Predicate filter = filter(call);
    Column column =
        column(List.of(), Term.COUNT, of, filter)
            .orElseThrow(() -> call.error(MissingDeclarations.missingHistogram(of, filter)));
    Series counts = new Series(column, Term.COUNT, Buckets.cuts(of, call.buckets()));
    return new Distribution(name, function, counts, parameter);
  }

  private static BigDecimal parameter(Distribution.Function function, FunctionCall call) {
    if (function == Distribution.Function.TOPK || function == Distribution.Function.MOST_FREQUENT) {
      call.requireArguments("attribute", "k");
      int k = SqlLiterals.positiveInt(call.number(1), "k");
      if (function == Distribution.Function.TOPK && k > MAX_LARGEST) {
        throw Errors.at(
            call.number(1), "k is at most " + MAX_LARGEST + "; HISTOGRAM gives all values");
      }
      return BigDecimal.valueOf(k);
    }
    if (function != Distribution.Function.PERCENTILE) {
      call.requireArguments("attribute");
      return BigDecimal.ZERO;
    }
    call.requireArguments("attribute", "fraction");
    BigDecimal fraction = SqlLiterals.number(call.number(1));
    if (fraction.signum() < 0 || fraction.compareTo(BigDecimal.ONE) > 0) {
      throw Errors.at(call.number(1), "a percentile is a fraction from 0 to 1, such as 0.95");
    }
    return fraction;
  }

  /** As in standard SQL, the dependent variable comes first. */
  private Statistic regression(String name, Regression.Function function, FunctionCall call) {
    call.requireArguments("y", "x");
    call.refuseModifiers();
    Attribute y = summable(call, 0);
    Attribute x = summable(call, 1);
    Column column =
        column(List.of(x, y), Term.XY, null, null)
            .or(() -> column(List.of(y, x), Term.XY, null, null))
            .orElseThrow(() -> call.error(MissingDeclarations.missingPair(y, x)));
    return new Regression(name, function, column, !column.operands().get(0).equals(x));
  }

  private Attribute summable(FunctionCall call, int index) {
    Attribute attribute = schemaNames.attribute(call.name(index));
    if (attribute.type() == Attribute.Type.ENUM) {
      throw Errors.at(
          call.name(index),
          "%s needs a number, but %s is an enum; use COUNT, HISTOGRAM, MODE or MOST_FREQUENT"
              .formatted(call.function(), attribute.name()));
    }
    return attribute;
  }

  private Optional<Column> column(
      List<Attribute> operands, Term term, @Nullable Attribute by, @Nullable Predicate filter) {
    return Optional.ofNullable(columns.get(Wanted.of(operands, term, by, filter)));
  }

  static List<String> functions() {
    return Stream.<Enum<?>[]>of(
            Moment.Function.values(), Distribution.Function.values(), Regression.Function.values())
        .flatMap(Stream::of)
        .map(Enum::name)
        .collect(Collectors.toCollection(() -> new ArrayList<>(List.of(SelectList.PSEUDONYM))));
  }
}
