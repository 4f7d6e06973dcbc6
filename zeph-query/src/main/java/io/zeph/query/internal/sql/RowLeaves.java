package io.zeph.query.internal.sql;

import io.zeph.query.internal.expression.Expression;
import io.zeph.query.internal.result.Aggregate;
import io.zeph.query.internal.result.Computed;
import io.zeph.query.internal.result.Formula;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ExpressionContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The leaves of one expression in a query of another query's rows. */
final class RowLeaves implements Leaves {

  /** What the names of an expression stand for. */
  interface Scope {

    /** Checks that a field of the source can be read here. */
    default void admit(OutputField field, FieldContext place) {}

    Aggregate aggregate(FunctionCall call);

    /** The expression that an alias of the select list stands for. */
    default Optional<ExpressionContext> item(FieldContext name) {
      return Optional.empty();
    }
  }

  private final Bound source;
  private final Formulas formulas;
  private final Scope scope;
  private final List<OutputField> inputs = new ArrayList<>();
  private final IdentityHashMap<OutputField, Integer> indexes = new IdentityHashMap<>();
  private boolean withinAlias;

  RowLeaves(Bound source, Formulas formulas, Scope scope) {
    this.source = source;
    this.formulas = formulas;
    this.scope = scope;
  }

  static boolean isIdentity(OutputField field) {
    return field instanceof OutputField.Label || field instanceof OutputField.Pseudonym;
  }

  /** Whether a field of a query's rows is a stream's id, or stands in for it. */
  static boolean tellsStream(OutputField field, Bound query) {
    return field instanceof OutputField.Pseudonym pseudonym
        ? query
            .base()
            .disclosure()
            .pseudonyms()
            .get(pseudonym.index())
            .equals(MetadataAttribute.STREAM_ID)
        : field instanceof OutputField.Label label
            && label.attribute().equals(MetadataAttribute.STREAM_ID);
  }

  Computed computed(String name, Formula formula) {
    return new Computed(name, formula, inputs);
  }

  @Override
  public Optional<Expression> name(FieldContext name) {
    Optional<OutputField> field = Lookup.find(name, source.outputs(), OutputField::name);
    // As in GROUP BY, a label comes before an alias.
    Optional<ExpressionContext> item =
        withinAlias || field.filter(RowLeaves::isIdentity).isPresent()
            ? Optional.empty()
            : scope.item(name);
    if (item.isPresent()) {
      withinAlias = true;
      Expression expression = formulas.expression(item.get(), this);
      withinAlias = false;
      return Optional.of(expression);
    }
    field.ifPresent(found -> scope.admit(found, name));
    String word = SqlLiterals.text(name).toUpperCase(Locale.ROOT).replace("_", "");
    boolean end = word.equals("WINDOWEND");
    return field
        .or(
            () ->
                end || word.equals("WINDOWSTART")
                    ? Optional.of(new OutputField.WindowBound(word, end))
                    : Optional.empty())
        .map(this::input);
  }

  @Override
  public Expression statistic(FunctionCall call) {
    return input(scope.aggregate(call));
  }

  @Override
  public InvalidInputException unknown(FieldContext name) {
    return Errors.at(
        name,
        "the rows that this query reads have no field %s%s"
            .formatted(
                Suggestions.quote(SqlLiterals.text(name)),
                Errors.suggest(
                    SqlLiterals.text(name),
                    source.outputs().stream().map(each -> Sql.spelling(each.name())).toList())));
  }

  @Override
  public boolean isTime(Expression.Input input) {
    return inputs.get(input.index()) instanceof OutputField.WindowBound;
  }

  private Expression input(OutputField field) {
    int index = indexes.computeIfAbsent(field, unused -> inputs.size());
    if (index == inputs.size()) {
      inputs.add(field);
    }
    return new Expression.Input(index, Computed.typeOf(field));
  }
}
