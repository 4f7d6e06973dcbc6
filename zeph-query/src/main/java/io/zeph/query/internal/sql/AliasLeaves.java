package io.zeph.query.internal.sql;

import io.zeph.query.internal.expression.Expression;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ExpressionContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.QueryContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.util.List;
import java.util.Optional;

/** The leaves of HAVING, which may also name an item of the select list. */
record AliasLeaves(SchemaLeaves schema, QueryContext query, List<String> names, Formulas formulas)
    implements Leaves {

  /** Metadata comes first, as in GROUP BY. A single reading cannot be meant, so it comes last. */
  @Override
  public Optional<Expression> name(FieldContext name) {
    return schema.label(name).or(() -> item(name)).or(() -> schema.name(name));
  }

  @Override
  public Expression statistic(FunctionCall call) {
    return schema.statistic(call);
  }

  @Override
  public InvalidInputException unknown(FieldContext name) {
    String near = Suggestions.didYouMean(SqlLiterals.text(name), names);
    return near.isEmpty() ? schema.unknown(name) : Lookup.unknown(name, "field", names);
  }

  @Override
  public boolean isTime(Expression.Input input) {
    return schema.isTime(input);
  }

  private Optional<Expression> item(FieldContext name) {
    return Lookup.find(name, names, each -> each)
        .filter(unused -> name.DOT() == null)
        .map(found -> query.item(names.indexOf(found)).expression())
        .map(this::bind);
  }

  /** An array stays whole, so that an index can follow its alias. */
  private Expression bind(ExpressionContext item) {
    return Terms.sole(item)
        .filter(term -> term.call() != null)
        .map(FunctionCall::new)
        .filter(call -> !call.isScalar())
        .map(schema::statistic)
        .orElseGet(() -> formulas.expression(item, schema));
  }
}
