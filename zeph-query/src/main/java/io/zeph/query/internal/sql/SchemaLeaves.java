package io.zeph.query.internal.sql;

import io.zeph.query.internal.expression.Expression;
import io.zeph.query.internal.expression.Type;
import io.zeph.query.internal.result.Computed;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;

/**
 * The leaves of one expression in a query of a schema: statistics, readings, metadata and the
 * window's bounds.
 */
final class SchemaLeaves implements Leaves {
  private final SchemaNames schemaNames;
  private final Function<FunctionCall, OutputField> statistics;
  private final Map<OutputField, Expression> inputs = new LinkedHashMap<>();
  private final Map<OutputField, ParserRuleContext> places = new LinkedHashMap<>();

  SchemaLeaves(SchemaNames schemaNames, Function<FunctionCall, OutputField> statistics) {
    this.schemaNames = schemaNames;
    this.statistics = statistics;
  }

  /** The inputs in the order of their indexes, and where each is first read. */
  Map<OutputField, ParserRuleContext> inputs() {
    return places;
  }

  @Override
  public Optional<Expression> name(FieldContext name) {
    return schemaNames
        .findAttribute(name)
        .map(attribute -> input(new OutputField.Reading(attribute.name(), attribute), name))
        .or(() -> label(name))
        .or(() -> windowBound(name));
  }

  Optional<Expression> label(FieldContext name) {
    return schemaNames
        .findLabel(name)
        .map(
            label ->
                input(
                    SelectList.label(label.name(), label),
                    label.type() == MetadataAttribute.Type.INTEGER
                        ? Type.INTEGER
                        : Type.text(label.symbols()),
                    name));
  }

  @Override
  public Expression statistic(FunctionCall call) {
    if (call.function().equals(SelectList.PSEUDONYM)) {
      throw call.error("a pseudonym cannot be computed with; select it on its own");
    }
    return input(statistics.apply(call), call.place());
  }

  @Override
  public InvalidInputException unknown(FieldContext name) {
    return schemaNames.unknown(name);
  }

  @Override
  public boolean isTime(Expression.Input input) {
    return inputs.entrySet().stream()
        .anyMatch(
            each ->
                each.getKey() instanceof OutputField.WindowBound && each.getValue().equals(input));
  }

  private Optional<Expression> windowBound(FieldContext name) {
    String word = SqlLiterals.text(name).toUpperCase(Locale.ROOT);
    boolean end = word.equals("WINDOWEND");
    return end || word.equals("WINDOWSTART")
        ? Optional.of(input(new OutputField.WindowBound(word, end), name))
        : Optional.empty();
  }

  private Expression input(OutputField field, ParserRuleContext place) {
    return input(field, Computed.typeOf(field), place);
  }

  private Expression input(OutputField field, Type type, ParserRuleContext place) {
    places.putIfAbsent(field, place);
    int next = inputs.size();
    return inputs.computeIfAbsent(field, unused -> new Expression.Input(next, type));
  }
}
