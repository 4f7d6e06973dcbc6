package io.zeph.query.internal.sql;

import io.zeph.crypto.internal.proof.FunctionException;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Statistic;
import io.zeph.query.internal.sql.grammar.ZephSqlLexer;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.WindowContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Invocation;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.schema.FunctionOffer;
import io.zeph.shared.internal.schema.Parameters;
import io.zeph.shared.internal.schema.PolicyOption;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.yaml.YamlValue;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds a query's calls of one of its schema's proved functions. */
final class ProvedCalls {
  private final SchemaNames schemaNames;
  private final Schema schema;
  private final QueryProperties properties;
  private final Clauses clauses;
  private @Nullable FunctionShape shape;
  private @Nullable FunctionCall first;

  ProvedCalls(SchemaNames schemaNames, QueryProperties properties, Clauses clauses) {
    this.schemaNames = schemaNames;
    this.schema = schemaNames.schema();
    this.properties = properties;
    this.clauses = clauses;
  }

  Optional<ProvedFunction> functionOf(FunctionCall call) {
    return schema.functions().stream()
        .filter(
            function ->
                function.name().equalsIgnoreCase(call.function()) && !isBuiltIn(function.name()))
        .findFirst();
  }

  static boolean isBuiltIn(String name) {
    String word = name.toUpperCase(Locale.ROOT);
    return Statistics.functions().contains(word)
        || FunctionCall.isSynonym(word)
        || Stream.of(Expressions.Scalar.values()).anyMatch(scalar -> scalar.name().equals(word));
  }

  OutputField bind(String name, FunctionCall call, ProvedFunction function) {
    call.refuseModifiers();
    if (shape == null) {
      shape = shapeOf(call, function);
      first = call;
    } else if (!shape.function().name().equals(function.name())) {
      throw call.error(
          "a query calls one proved function, and this one calls " + shape.function().name());
    }
    List<String> outputs = shape.program().outputs().stream().map(Program.Output::name).toList();
    return new OutputField.Proved(name, outputOf(call, function, outputs));
  }

  /** Null if the query calls none. It must be asked once the select list is bound. */
  @Nullable Invocation invocation(SelectList select) {
    if (shape == null || first == null) {
      if (properties.states(QueryProperties.Key.PARAMETERS)) {
        throw properties.error(
            QueryProperties.Key.PARAMETERS,
            "PARAMETERS are for a proved function, and the query calls none");
      }
      return null;
    }
    if (select.scope() != Disclosure.Scope.STREAM) {
      throw first.error(
          "a proved function gives each stream its own row; add GROUP BY STREAM_ID, and add up the"
              + " rows with a second query");
    }
    if (select.all(Statistic.class).findAny().isPresent()) {
      throw first.error(
          "statistics have no proof, so they cannot stand beside a proved function; make them its"
              + " outputs");
    }
    if (Hops.steps(clauses.window()) > 1) {
      throw first.error("a proved function needs TUMBLING windows");
    }
    if (properties.recipient() != null) {
      throw properties.error(
          QueryProperties.Key.RECIPIENT,
          "the server verifies a proved function's outputs, so they cannot be sealed from it");
    }
    ProvedFunction function = shape.function();
    return new Invocation(function.hash(), function.parameters(), shape.program().outputs().size());
  }

  private FunctionShape shapeOf(FunctionCall call, ProvedFunction function) {
    String offered =
        schema.windowsOf(function).stream()
            .map(String::valueOf)
            .collect(Collectors.joining(" or "));
    WindowContext window = clauses.window();
    if (window == null) {
      throw call.error("%s needs a WINDOW TUMBLING of %s".formatted(function.name(), offered));
    }
    QueryTiming timing = QueryTiming.of(window, properties, schema);
    FunctionShape found =
        FunctionShape.of(schema, withParameters(function), timing.windows().size())
            .orElseThrow(
                () ->
                    Errors.at(
                        window,
                        "the schema offers %s only for windows of %s"
                            .formatted(function.name(), offered)));
    requireOfferedBorders(window, function, timing.windows());
    long batchMillis = found.batchTicks() * schema.tickMillis();
    if (!timing
        .windows()
        .fitsTicks(
            batchMillis,
            Objects.requireNonNullElse(timing.startMillis(), QueryTiming.SAMPLE_YEAR))) {
      throw Errors.at(
          window,
          "sensors sign batches of %s in UTC, and these windows are not made of whole ones; the schema needs a shorter sensorBatch"
              .formatted(Durations.format(batchMillis)));
    }
    try {
      found.program().checkParameters(found.function().parameters());
    } catch (FunctionException e) {
      String message = "in %s: %s".formatted(function.name(), e.getMessage());
      throw properties.states(QueryProperties.Key.PARAMETERS)
          ? properties.error(QueryProperties.Key.PARAMETERS, message)
          : call.error(message);
    }
    return found;
  }

  private void requireOfferedBorders(
      WindowContext window, ProvedFunction function, Windows windows) {
    if (windows.offset().amount() != 0) {
      throw Errors.at(window, "owners approve a function for windows without an OFFSET");
    }
    List<String> zones =
        schema.options().stream()
            .filter(option -> option.offers(function.name()))
            .flatMap(option -> Stream.ofNullable(option.offer()))
            .map(FunctionOffer::zone)
            .distinct()
            .toList();
    if (!zones.contains(windows.zone())) {
      throw Errors.at(
          window,
          "the schema offers %s only with TIME_ZONE = '%s'"
              .formatted(function.name(), String.join("' or '", zones)));
    }
  }

  /** The property holds a map of values, or the name of an option that has its own. */
  private ProvedFunction withParameters(ProvedFunction function) {
    String text = properties.parameters();
    if (text == null) {
      return function;
    }
    try {
      YamlValue value = YamlValue.parse("PARAMETERS", text);
      if (value.isMap()) {
        return function.with(Parameters.read(value));
      }
      List<PolicyOption> options =
          schema.options().stream().filter(option -> option.offers(function.name())).toList();
      return Objects.requireNonNull(value.oneOf("option", options, PolicyOption::name).offer())
          .function();
    } catch (InvalidInputException e) {
      throw properties.error(QueryProperties.Key.PARAMETERS, String.valueOf(e.getMessage()));
    }
  }

  /**
   * A call repeats the attributes that the function reads, and may then name one of its outputs.
   */
  private int outputOf(FunctionCall call, ProvedFunction function, List<String> outputs) {
    List<String> reads = function.attributes();
    int given = call.arguments().size();
    boolean named = given == reads.size() + 1;
    if ((named || (given == reads.size() && outputs.size() == 1))
        && IntStream.range(0, reads.size())
            .allMatch(i -> schemaNames.attribute(call.name(i)).name().equals(reads.get(i)))) {
      int index =
          named
              ? Terms.soleLiteral(call.arguments().get(reads.size()), ZephSqlLexer.STRING)
                  .map(SqlLiterals::text)
                  .map(outputs::indexOf)
                  .orElse(-1)
              : 0;
      if (index >= 0) {
        return index;
      }
    }
    String arguments = reads.stream().map(Sql::spelling).collect(Collectors.joining(", "));
    throw call.error(
        outputs.size() == 1
            ? "write %s(%s)".formatted(function.name(), arguments)
            : "write %s(%s, 'OUTPUT'), where OUTPUT is %s"
                .formatted(function.name(), arguments, Errors.anyOf(outputs)));
  }
}
