package io.zeph.query.internal.sql;

import io.zeph.query.internal.expression.Expression;
import io.zeph.query.internal.expression.Type;
import io.zeph.query.internal.result.Formula;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ExpressionContext;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;

/** Binds the expressions of one query, whatever their leaves are, and bounds the work for a row. */
final class Formulas {
  private static final long MAX_STEPS = 100_000;

  private final ZoneId zone;
  private final Patterns patterns;
  private long steps;

  /** Times without an offset are in this zone. */
  Formulas(ZoneId zone, Patterns patterns) {
    this.zone = zone;
    this.patterns = patterns;
  }

  /** An item of the select list. If it reads whole arrays, it has a value for each bucket. */
  Formula field(ExpressionContext tree, Leaves leaves) {
    Expression expression = expression(tree, leaves);
    if (expression.type().kind() == Type.Kind.NULL) {
      throw Errors.at(tree, "this is always NULL, so it has no type; leave it out");
    }
    List<Type.Buckets> buckets = bucketsOf(expression);
    if (buckets.size() > 1) {
      throw Errors.at(
          tree,
          "these arrays have different buckets; give them the same BY and BUCKETS, or take single"
              + " entries, as in HISTOGRAM(x)[1]");
    }
    return counted(new Formula(expression, buckets.isEmpty() ? null : buckets.get(0)), tree);
  }

  /** The condition of HAVING. */
  Formula condition(ExpressionContext tree, Leaves leaves) {
    Expression expression = Typing.condition(expression(tree, leaves), tree, "HAVING");
    if (!bucketsOf(expression).isEmpty()) {
      throw Errors.at(
          tree,
          "HAVING keeps or drops a whole row, but this has a value for each bucket; take one, as in"
              + " HISTOGRAM(x)[1]");
    }
    return counted(new Formula(expression, null), tree);
  }

  /** A part of another expression, such as the item that an alias stands for. */
  Expression expression(ExpressionContext tree, Leaves leaves) {
    return new Expressions(leaves, zone, patterns).of(tree);
  }

  private Formula counted(Formula formula, ExpressionContext tree) {
    Type.Buckets buckets = formula.buckets();
    // A pattern takes a step for each of its characters.
    long each =
        Expression.nodes(formula.expression()).stream()
            .mapToLong(
                node -> node instanceof Expression.Matches like ? 1L + like.pattern().length() : 1)
            .sum();
    steps += each * (buckets == null ? 1 : buckets.size());
    if (steps > MAX_STEPS) {
      throw Errors.at(
          tree,
          "a row's expressions take more than %s steps, counting each bucket; select less, or merge BUCKETS"
              .formatted(MAX_STEPS));
    }
    return formula;
  }

  private static List<Type.Buckets> bucketsOf(Expression expression) {
    return Expression.nodes(expression).stream()
        .flatMap(
            node ->
                node instanceof Expression.Entry entry && entry.position() == Expression.Entry.EACH
                    ? Stream.ofNullable(entry.array().type().buckets())
                    : Stream.<Type.Buckets>empty())
        .distinct()
        .toList();
  }
}
