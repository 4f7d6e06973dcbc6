package io.zeph.query.internal.sql;

import io.zeph.query.internal.expression.Decimals;
import io.zeph.query.internal.expression.Expression;
import io.zeph.query.internal.expression.Operation;
import io.zeph.query.internal.expression.Type;
import io.zeph.query.internal.sql.grammar.ZephSqlLexer;
import io.zeph.query.internal.sql.grammar.ZephSqlParser;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.AddendContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ArgumentContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.BranchContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ChoiceContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ComparisonContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ExpressionContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FactorContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.FieldContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.InversionContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.PrimaryContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ProductContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.SignedContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.SumContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.TermContext;
import io.zeph.shared.internal.plan.Condition;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** Turns the parse tree of an expression into a typed one. */
final class Expressions {

  /** The functions of single values. */
  enum Scalar {
    ABS,
    COALESCE,
    ROUND
  }

  /** Bounds the stack, and the copies that BETWEEN, IN and CASE make of their first operand. */
  static final int MAX_NODES = 1000;

  private static final Expression NULL = new Expression.Constant(null, Type.NULL);
  private static final Expression ZERO = new Expression.Constant(BigDecimal.ZERO, Type.INTEGER);

  private final Leaves leaves;
  private final ZoneId zone;
  private final Patterns patterns;

  /** The size of each subtree so far. */
  private final IdentityHashMap<Expression, Integer> sizes = new IdentityHashMap<>();

  Expressions(Leaves leaves, ZoneId zone, Patterns patterns) {
    this.leaves = leaves;
    this.zone = zone;
    this.patterns = patterns;
  }

  Expression of(ExpressionContext tree) {
    return junction(true, tree.allOf(), all -> junction(false, all.inversion(), this::inversion));
  }

  private <T extends ParserRuleContext> Expression junction(
      boolean any, List<T> parts, Function<T, Expression> bind) {
    if (parts.size() == 1) {
      return bind.apply(parts.get(0));
    }
    List<Expression> operands =
        parts.stream()
            .map(part -> Typing.condition(bind.apply(part), part, any ? "OR" : "AND"))
            .toList();
    return bounded(new Expression.Junction(any, operands), parts.get(0));
  }

  private Expression inversion(InversionContext tree) {
    Expression operand = bounded(comparison(tree.comparison()), tree);
    if (!tree.NOT().isEmpty()) {
      Typing.condition(operand, tree, "NOT");
    }
    return tree.NOT().size() % 2 == 0 ? operand : new Expression.Not(operand);
  }

  private Expression comparison(ComparisonContext tree) {
    List<SumContext> sums = tree.sum();
    Expression left = sum(sums.get(0));
    BiFunction<Condition.Operator, SumContext, Expression> against =
        (operator, right) -> compare(operator, left, sums.get(0), sum(right), right);
    Expression test;
    if (tree.operator != null) {
      test = against.apply(Conditions.operator(tree.operator), sums.get(1));
    } else if (tree.IS() != null) {
      test = new Expression.IsNull(left);
    } else if (tree.IN() != null) {
      test =
          new Expression.Junction(
              true,
              sums.stream()
                  .skip(1)
                  .map(each -> against.apply(Condition.Operator.EQUAL, each))
                  .toList());
    } else if (tree.BETWEEN() != null) {
      test =
          new Expression.Junction(
              false,
              List.of(
                  against.apply(Condition.Operator.AT_LEAST, sums.get(1)),
                  against.apply(Condition.Operator.AT_MOST, sums.get(2))));
    } else if (tree.like() != null) {
      test = new Expression.Matches(Typing.text(left, tree), patterns.of(tree.like()));
    } else {
      return left;
    }
    return tree.NOT() == null ? test : new Expression.Not(test);
  }

  private Expression compare(
      Condition.Operator operator,
      Expression left,
      ParserRuleContext leftPlace,
      Expression right,
      ParserRuleContext rightPlace) {
    return Typing.compare(
        rightPlace, operator, readAs(left, leftPlace, right), readAs(right, rightPlace, left));
  }

  /** A text in quotes is a time beside a time, and beside an enum one of its symbols. */
  private Expression readAs(Expression operand, ParserRuleContext place, Expression other) {
    if (Terms.soleLiteral(place, ZephSqlLexer.STRING).isEmpty()) {
      return operand;
    }
    if (other instanceof Expression.Input input && leaves.isTime(input)) {
      long millis = SqlLiterals.requireTime(place.start, "this", zone).toEpochMilli();
      return new Expression.Constant(BigDecimal.valueOf(millis), Type.INTEGER);
    }
    List<String> symbols = other.type().symbols();
    return symbols.isEmpty()
        ? operand
        : new Expression.Constant(
            Lookup.require(place, "symbol", symbols, symbol -> symbol), Type.TEXT);
  }

  private Expression sum(SumContext tree) {
    Expression sum = product(tree.product());
    for (AddendContext addend : tree.addend()) {
      Token sign = addend.start;
      if (addend.NUMBER() != null && "+-".indexOf(sign.getText().charAt(0)) < 0) {
        throw Errors.at(sign, "an operator or a comma is missing before this number");
      }
      Expression right =
          addend.NUMBER() == null
              ? product(addend.product())
              : times(Typing.number(sign), addend.factor());
      sum =
          bounded(
              Typing.arithmetic(
                  sign, addend.MINUS() == null ? Operation.ADD : Operation.SUBTRACT, sum, right),
              addend);
    }
    return sum;
  }

  private Expression product(ProductContext tree) {
    return times(signed(tree.signed()), tree.factor());
  }

  private Expression times(Expression first, List<FactorContext> factors) {
    Expression product = first;
    for (FactorContext factor : factors) {
      Operation operation =
          switch (factor.start.getType()) {
            case ZephSqlLexer.STAR -> Operation.MULTIPLY;
            case ZephSqlLexer.SLASH -> Operation.DIVIDE;
            default -> Operation.REMAINDER;
          };
      product =
          bounded(
              Typing.arithmetic(factor.start, operation, product, signed(factor.signed())), factor);
    }
    return product;
  }

  private Expression signed(SignedContext tree) {
    Expression operand = primary(tree.primary());
    return tree.getChildCount() == 1
        ? operand
        : Typing.arithmetic(
            tree.start,
            tree.MINUS().size() % 2 == 0 ? Operation.ADD : Operation.SUBTRACT,
            ZERO,
            operand);
  }

  private Expression primary(PrimaryContext tree) {
    if (tree.term() != null) {
      return term(tree.term());
    }
    return switch (tree.start.getType()) {
      case ZephSqlLexer.NUMBER -> Typing.number(tree.start);
      case ZephSqlLexer.STRING -> new Expression.Constant(SqlLiterals.text(tree), Type.TEXT);
      case ZephSqlLexer.NULL -> NULL;
      case ZephSqlParser.CASE -> choice(tree.choice());
      default -> of(tree.expression());
    };
  }

  private Expression choice(ChoiceContext tree) {
    Expression subject = tree.subject == null ? null : of(tree.subject);
    List<Expression> conditions = new ArrayList<>();
    List<Expression> results = new ArrayList<>();
    for (BranchContext branch : tree.branch()) {
      Expression when = of(branch.when);
      conditions.add(
          subject == null
              ? Typing.condition(when, branch.when, "WHEN")
              : compare(Condition.Operator.EQUAL, subject, tree.subject, when, branch.when));
      results.add(of(branch.then));
    }
    results.add(tree.otherwise == null ? NULL : of(tree.otherwise));
    return new Expression.Case(
        List.copyOf(conditions), List.copyOf(results), Typing.common(results, tree, "CASE"));
  }

  private Expression term(TermContext tree) {
    Expression value = tree.call() == null ? name(tree.field()) : call(new FunctionCall(tree));
    if (!(value instanceof Expression.Input array) || value.type().kind() != Type.Kind.ARRAY) {
      if (tree.index != null) {
        throw Errors.at(
            tree.index,
            "an index goes right behind a statistic that is an array, as in HISTOGRAM(x)[1]");
      }
      return value;
    }
    Type.Buckets buckets = array.type().buckets();
    if (tree.index == null) {
      if (buckets == null) {
        throw Errors.at(
            tree, "this array has no fixed length; take one entry, as in TOPK(x, 3)[1]");
      }
      return new Expression.Entry(array, Expression.Entry.EACH);
    }
    long position =
        SqlLiterals.whole(SqlLiterals.number(tree.index), -Integer.MAX_VALUE, Integer.MAX_VALUE)
            .orElse(0);
    if (position == 0) {
      throw Errors.at(
          tree.index, "an index is a whole number: 1 for the first entry, and -1 for the last");
    }
    return new Expression.Entry(array, (int) position);
  }

  private Expression name(FieldContext name) {
    return leaves
        .name(name)
        .orElseGet(
            () ->
                switch (name.getText().toUpperCase(Locale.ROOT)) {
                  case "TRUE" -> new Expression.Constant(true, Type.BOOLEAN);
                  case "FALSE" -> new Expression.Constant(false, Type.BOOLEAN);
                  default -> throw leaves.unknown(name);
                });
  }

  private Expression call(FunctionCall call) {
    Optional<Scalar> scalar = call.among(Scalar.values());
    if (scalar.isEmpty()) {
      return leaves.statistic(call);
    }
    call.refuseModifiers();
    return switch (scalar.get()) {
      case ABS -> {
        call.requireArguments("number");
        yield new Expression.Abs(number(call));
      }
      case ROUND -> round(call);
      case COALESCE -> {
        if (call.arguments().isEmpty()) {
          throw call.error("write COALESCE(value, other, ...)");
        }
        List<Expression> values = call.arguments().stream().map(this::argument).toList();
        yield new Expression.Coalesce(
            values, Typing.common(values, call.arguments().get(0), "COALESCE"));
      }
    };
  }

  private Expression round(FunctionCall call) {
    if (call.arguments().size() == 1) {
      return Typing.round(number(call), 0);
    }
    call.requireArguments("number", "decimals");
    Token places = call.number(1);
    int most = Decimals.MAX_DIGITS;
    return Typing.round(
        number(call),
        (int)
            SqlLiterals.whole(SqlLiterals.number(places), -most, most)
                .orElseThrow(
                    () ->
                        Errors.at(
                            places,
                            "ROUND takes a whole number of decimals, from -%s to %s"
                                .formatted(most, most))));
  }

  private Expression number(FunctionCall call) {
    ArgumentContext first = call.arguments().get(0);
    return Typing.numeric(argument(first), first.start, call.function());
  }

  private Expression argument(ArgumentContext argument) {
    if (argument.expression() == null) {
      throw Errors.at(argument, "only COUNT takes *; write a value here");
    }
    return of(argument.expression());
  }

  private Expression bounded(Expression expression, ParserRuleContext place) {
    if (sizeOf(expression) > MAX_NODES) {
      throw Errors.at(
          place,
          "an expression has at most %s values and operators; split it, or compute it from the rows"
              .formatted(MAX_NODES));
    }
    return expression;
  }

  private int sizeOf(Expression expression) {
    Integer known = sizes.get(expression);
    if (known != null) {
      return known;
    }
    int size = 1;
    for (Expression operand : expression.operands()) {
      size = Math.min(MAX_NODES + 1, size + sizeOf(operand));
    }
    sizes.put(expression, size);
    return size;
  }
}
