package io.zeph.query.internal.sql;

import io.zeph.query.internal.expression.Expression;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.shared.InvalidInputException;
import java.util.Optional;

/**
 * Gives the names and statistics of one expression their meaning. Each becomes an {@link
 * Expression.Input}, as a rule, whose value the caller supplies for each row.
 */
interface Leaves {

  /** Empty if there is no such name, which may then still be TRUE or FALSE. */
  Optional<Expression> name(FieldContext name);

  /** Any call but those of {@link Expressions.Scalar}. */
  Expression statistic(FunctionCall call);

  InvalidInputException unknown(FieldContext name);

  /**
   * Whether an input is in epoch milliseconds, so that it compares with a text like '2024-03-01'.
   */
  boolean isTime(Expression.Input input);
}
