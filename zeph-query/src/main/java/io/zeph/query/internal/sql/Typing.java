package io.zeph.query.internal.sql;

import io.zeph.query.internal.expression.Decimals;
import io.zeph.query.internal.expression.Expression;
import io.zeph.query.internal.expression.Operation;
import io.zeph.query.internal.expression.Type;
import io.zeph.shared.internal.plan.Condition;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** Builds the nodes of an expression whose operands must be of certain types. */
final class Typing {
  private Typing() {}

  static Expression number(Token token) {
    BigDecimal number = SqlLiterals.number(token);
    boolean whole =
        number.scale() <= 0
            && SqlLiterals.whole(number, Long.MIN_VALUE, Long.MAX_VALUE).isPresent();
    Type type = whole ? Type.INTEGER : Type.decimal(Math.max(0, number.scale()));
    if (type.scale() > Decimals.MAX_DIGITS || Decimals.fit(number, type) == null) {
      throw Errors.at(token, "a number has at most " + Decimals.MAX_DIGITS + " digits");
    }
    return new Expression.Constant(number, type);
  }

  static Expression arithmetic(Token sign, Operation operation, Expression left, Expression right) {
    String what = "'" + sign.getText().charAt(0) + "'";
    Type type = operation.typeOf(numeric(left, sign, what), numeric(right, sign, what));
    if (type.scale() > Decimals.MAX_DIGITS) {
      throw Errors.at(
          sign,
          "this product would have more than %s decimals; ROUND a factor"
              .formatted(Decimals.MAX_DIGITS));
    }
    return new Expression.Arithmetic(operation, left, right, type);
  }

  /** The result is exact, also that of a mean. */
  static Expression round(Expression operand, int places) {
    Type type =
        switch (operand.type().kind()) {
          case DOUBLE -> places <= 0 ? Type.INTEGER : Type.decimal(places);
          case DECIMAL -> Type.decimal(Math.max(0, Math.min(places, operand.type().scale())));
          default -> operand.type();
        };
    return new Expression.Round(operand, places, type);
  }

  static Expression compare(
      ParserRuleContext place, Condition.Operator operator, Expression left, Expression right) {
    Type first = left.type();
    Type second = right.type();
    if (first.with(second).isEmpty()) {
      throw Errors.at(
          place,
          "%s cannot be compared with %s; texts are in single quotes, and numbers are not"
              .formatted(first.describe(), second.describe()));
    }
    boolean ordering =
        operator != Condition.Operator.EQUAL && operator != Condition.Operator.NOT_EQUAL;
    if (ordering
        && Stream.of(first, second)
            .anyMatch(type -> type.kind() == Type.Kind.BOOLEAN || !type.symbols().isEmpty())) {
      throw Errors.at(place, "symbols and conditions have no order; use = or IN (...)");
    }
    return new Expression.Compare(operator, left, right);
  }

  /** The type that holds any of the values. */
  static Type common(List<Expression> values, ParserRuleContext place, String what) {
    Type common = Type.NULL;
    for (Expression value : values) {
      Type before = common;
      common =
          before
              .with(value.type())
              .orElseThrow(
                  () ->
                      Errors.at(
                          place,
                          "%s gives %s or %s; make them all of one kind"
                              .formatted(what, before.describe(), value.type().describe())));
    }
    return common;
  }

  static Expression numeric(Expression operand, Token place, String what) {
    return require(operand, Type.INTEGER, place, what, "CASE WHEN ... THEN 1 ELSE 0 END gives one");
  }

  static Expression condition(Expression operand, ParserRuleContext place, String what) {
    return require(operand, Type.BOOLEAN, place.start, what, "compare it, as in SUM(x) > 0");
  }

  static Expression text(Expression operand, ParserRuleContext place) {
    return require(operand, Type.TEXT, place.start, "LIKE", "use = or BETWEEN");
  }

  private static Expression require(
      Expression operand, Type like, Token place, String what, String advice) {
    if (operand.type().with(like).isEmpty()) {
      throw Errors.at(
          place,
          "%s needs %s, not %s; %s"
              .formatted(what, like.describe(), operand.type().describe(), advice));
    }
    return operand;
  }
}
