package io.zeph.query.internal.sql;

import io.zeph.query.internal.expression.Expression;
import io.zeph.query.internal.expression.Type;
import io.zeph.query.internal.result.Aggregate;
import io.zeph.query.internal.result.Computed;
import io.zeph.query.internal.result.DerivedShape;
import io.zeph.query.internal.result.Formula;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.sql.grammar.ZephSqlParser;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ArgumentContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ExpressionContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.HavingContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ItemContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.QueryContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.TermContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.WhereContext;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.Trees;

/** The fields, groups and conditions of a query of another query's rows. */
final class RowSelectList {
  private final QueryContext query;
  private final Bound source;
  private final Formulas formulas;
  private final List<String> names;
  private final boolean aggregating;
  private final List<OutputField> groupBy = new ArrayList<>();
  private final List<Aggregate> aggregates = new ArrayList<>();
  private final List<OutputField> outputs = new ArrayList<>();
  private final Set<String> taken = DerivedShape.fixed();

  RowSelectList(QueryContext query, Clauses clauses, Bound source, Formulas formulas) {
    this.query = query;
    this.source = source;
    this.formulas = formulas;
    names = FieldNames.of(query);
    aggregating =
        Trees.findAllRuleNodes(query, ZephSqlParser.RULE_call).stream()
            .anyMatch(call -> !new FunctionCall((TermContext) call.getParent()).isScalar());
    clauses.groupBy().forEach(this::addGroup);
    // Rows of different groups must be told apart, selected or not.
    List<OutputField> unselected =
        new ArrayList<>(
            aggregating
                ? groupBy
                : source.outputs().stream().filter(RowLeaves::isIdentity).toList());
    for (int i = 0; i < names.size(); i++) {
      ItemContext item = query.item(i);
      List<OutputField> whole =
          SelectList.isStar(item)
              ? source.outputs()
              : Terms.soleName(item.expression()).flatMap(this::field).stream().toList();
      for (OutputField field : whole) {
        requireSharedByGroup(field, item);
        unselected.remove(field);
        add(
            outputs.size(),
            renamed(field, SelectList.isStar(item) ? field.name() : names.get(i)),
            item);
      }
      if (whole.isEmpty()) {
        RowLeaves leaves = new RowLeaves(source, formulas, new Outer(false));
        add(
            outputs.size(),
            leaves.computed(names.get(i), formulas.field(item.expression(), leaves)),
            item);
      }
    }
    for (int i = 0; i < unselected.size(); i++) {
      add(i, unselected.get(i), query);
    }
  }

  boolean isAggregating() {
    return aggregating;
  }

  List<OutputField> outputs() {
    return List.copyOf(outputs);
  }

  List<OutputField> groupBy() {
    return List.copyOf(groupBy);
  }

  /** Those of the select list, and of {@link #having} once that is bound. */
  List<Aggregate> aggregates() {
    return List.copyOf(aggregates);
  }

  Computed where(WhereContext clause) {
    RowLeaves leaves =
        singleRow("WHERE chooses single rows; put a condition on aggregates in HAVING");
    return leaves.computed(
        "WHERE", formulas.condition(Sql.asExpression(clause.disjunction()), leaves));
  }

  Computed having(HavingContext clause) {
    RowLeaves leaves = new RowLeaves(source, formulas, new Outer(true));
    return leaves.computed("HAVING", formulas.condition(clause.expression(), leaves));
  }

  /** Outside of any aggregate. */
  private final class Outer implements RowLeaves.Scope {
    private final boolean aliases;

    Outer(boolean aliases) {
      this.aliases = aliases;
    }

    @Override
    public void admit(OutputField field, FieldContext place) {
      requireSharedByGroup(field, place);
    }

    @Override
    public Aggregate aggregate(FunctionCall call) {
      return addAggregate(call);
    }

    @Override
    public Optional<ExpressionContext> item(FieldContext name) {
      return Lookup.find(name, aliases && name.DOT() == null ? names : List.of(), each -> each)
          .map(found -> query.item(names.indexOf(found)).expression());
    }
  }

  private void addGroup(FieldContext name) {
    OutputField field =
        field(name)
            .or(() -> new Outer(true).item(name).flatMap(Terms::soleName).flatMap(this::field))
            .orElseThrow(() -> singleRow("").unknown(name));
    if (!aggregating) {
      throw Errors.at(name, "GROUP BY needs an aggregate in the select list, such as MAX(...)");
    }
    // A withheld row has no pseudonym, so only its stream can say which group lacks it.
    if (!(field instanceof OutputField.Label) && !RowLeaves.tellsStream(field, source)) {
      throw Errors.at(
          name,
          "GROUP BY takes the source's metadata, STREAM_ID or its pseudonym, which %s is not"
              .formatted(field.name()));
    }
    if (!groupBy.contains(field)) {
      groupBy.add(field);
    }
  }

  private Aggregate addAggregate(FunctionCall call) {
    Aggregate.Function function =
        call.among(Aggregate.Function.values())
            .orElseThrow(
                () ->
                    call.error(
                        "over a query's rows there is no "
                            + call.function()
                            + Errors.suggest(
                                call.function(),
                                Stream.of(Aggregate.Function.values()).map(Enum::name).toList())));
    call.refuseModifiers();
    boolean picks = function == Aggregate.Function.MAX_BY || function == Aggregate.Function.MIN_BY;
    call.requireArguments(picks ? new String[] {"value", "number"} : new String[] {"field"});
    Computed argument =
        call.countsReadings()
            ? new Computed(
                "", new Formula(new Expression.Constant(true, Type.BOOLEAN), null), List.of())
            : argument(call, 0);
    Computed order = picks ? argument(call, 1) : argument;
    if (function != Aggregate.Function.COUNT && !order.formula().type().isNumber()) {
      throw call.error(
          "%s needs a number, not %s".formatted(function, order.formula().type().describe()));
    }
    Aggregate aggregate = new Aggregate(call.typed(), function, argument, order);
    aggregates.add(aggregate);
    return aggregate;
  }

  private Computed argument(FunctionCall call, int index) {
    ArgumentContext argument = call.arguments().get(index);
    if (argument.expression() == null) {
      throw Errors.at(argument, "only COUNT takes *; write a field here");
    }
    RowLeaves leaves =
        singleRow(
            "aggregates cannot be nested; launch a query for the inner one, and read its rows");
    Formula formula = formulas.field(argument.expression(), leaves);
    if (formula.buckets() != null) {
      throw Errors.at(
          argument, "an aggregate takes no array; take one entry, as in MAX(counts[1])");
    }
    return leaves.computed("", formula);
  }

  private RowLeaves singleRow(String onAggregate) {
    return new RowLeaves(
        source,
        formulas,
        call -> {
          throw call.error(onAggregate);
        });
  }

  private void requireSharedByGroup(OutputField field, ParserRuleContext place) {
    boolean ofStream =
        RowLeaves.isIdentity(field)
            && groupBy.stream().anyMatch(each -> RowLeaves.tellsStream(each, source));
    if (aggregating && !groupBy.contains(field) && !ofStream) {
      throw Errors.at(
          place,
          "%s differs between rows; %s"
              .formatted(
                  field.name(),
                  RowLeaves.isIdentity(field)
                      ? "add it to GROUP BY"
                      : "write an aggregate like MAX(%s)".formatted(Sql.spelling(field.name()))));
    }
  }

  private Optional<OutputField> field(FieldContext name) {
    return Lookup.find(name, source.outputs(), OutputField::name);
  }

  private void add(int index, OutputField output, ParserRuleContext place) {
    if (output instanceof Computed computed && computed.repeatsWindow()) {
      return;
    }
    if (output.name().isBlank() || !taken.add(output.name().toLowerCase(Locale.ROOT))) {
      throw Errors.at(
          place,
          "rows cannot have another field %s; select it AS another name"
              .formatted(Suggestions.quote(output.name())));
    }
    outputs.add(index, output);
  }

  private static OutputField renamed(OutputField field, String name) {
    if (field instanceof OutputField.Label label) {
      return new OutputField.Label(name, label.attribute(), label.integer());
    }
    if (field instanceof OutputField.Pseudonym pseudonym) {
      return new OutputField.Pseudonym(name, pseudonym.index());
    }
    Expression.Input input = new Expression.Input(0, Computed.typeOf(field));
    Type.Buckets buckets = input.type().buckets();
    return new Computed(
        name,
        new Formula(
            buckets == null ? input : new Expression.Entry(input, Expression.Entry.EACH), buckets),
        List.of(field));
  }
}
