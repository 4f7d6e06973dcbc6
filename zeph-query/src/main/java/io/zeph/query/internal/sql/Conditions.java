package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlLexer;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ConjunctionContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.DisjunctionContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.NegationContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.TestContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.ValueContext;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Condition.Operator;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.math.BigDecimal;
import java.util.List;
import org.antlr.v4.runtime.Token;

/** Turns a WHERE clause into the condition that planner and controllers both evaluate. */
final class Conditions {
  private final SchemaNames schemaNames;
  private final Patterns patterns;

  Conditions(SchemaNames schemaNames, Patterns patterns) {
    this.patterns = patterns;
    this.schemaNames = schemaNames;
  }

  Condition of(DisjunctionContext disjunction) {
    return any(disjunction.conjunction().stream().map(this::conjunction).toList());
  }

  private Condition conjunction(ConjunctionContext conjunction) {
    List<Condition> operands = conjunction.negation().stream().map(this::negation).toList();
    return operands.size() == 1 ? operands.get(0) : new Condition.All(operands);
  }

  private Condition negation(NegationContext negation) {
    Condition operand =
        negation.test() == null ? of(negation.disjunction()) : test(negation.test());
    return negation.NOT().size() % 2 == 0 ? operand : new Condition.Not(operand);
  }

  private Condition test(TestContext test) {
    MetadataAttribute label =
        schemaNames.label(
            test.field(), "WHERE", "use FILTER (WHERE name) with a predicate from the schema");
    Condition condition;
    if (test.IS() != null) {
      condition = new Condition.IsNull(label.name());
    } else if (test.like() != null) {
      if (label.type() == MetadataAttribute.Type.INTEGER) {
        throw Errors.at(
            test, "LIKE needs a text, but " + label.name() + " holds numbers; use BETWEEN");
      }
      condition = new Condition.Matches(label.name(), patterns.of(test.like()));
    } else if (test.IN() != null) {
      condition = any(test.value().stream().map(v -> compare(label, Operator.EQUAL, v)).toList());
    } else if (test.BETWEEN() != null) {
      condition =
          new Condition.All(
              List.of(
                  compare(label, Operator.AT_LEAST, test.value(0)),
                  compare(label, Operator.AT_MOST, test.value(1))));
    } else {
      condition = compare(label, operator(test.operator), test.value(0));
    }
    return test.NOT() == null ? condition : new Condition.Not(condition);
  }

  private Condition compare(MetadataAttribute label, Operator operator, ValueContext value) {
    boolean ordering = operator != Operator.EQUAL && operator != Operator.NOT_EQUAL;
    String text =
        switch (label.type()) {
          case INTEGER -> integer(label, value);
          case ENUM -> symbol(label, value, ordering);
          case STRING -> string(label, value, ordering);
        };
    return new Condition.Compare(
        label.name(), operator, text, label.type() == MetadataAttribute.Type.INTEGER);
  }

  private static String integer(MetadataAttribute label, ValueContext value) {
    BigDecimal number = SqlLiterals.number(value.start, SqlLiterals.text(value));
    return Long.toString(
        SqlLiterals.whole(number, Long.MIN_VALUE, Long.MAX_VALUE)
            .orElseThrow(() -> Errors.at(value, label.name() + " holds 64-bit whole numbers")));
  }

  private static String symbol(MetadataAttribute label, ValueContext value, boolean ordering) {
    if (ordering) {
      throw Errors.at(
          value, "the symbols of " + label.name() + " have no order; list them with IN (...)");
    }
    return Lookup.require(value, label.name(), label.symbols(), symbol -> symbol);
  }

  /** A bare word is a text, as in {@code region = California}, unless it could be a name. */
  private String string(MetadataAttribute label, ValueContext value, boolean ordering) {
    if (value.name() != null && schemaNames.findLabel(value.name()).isPresent()) {
      throw Errors.at(
          value, "attributes cannot be compared with each other; put a text in single quotes");
    }
    if (value.NUMBER() != null && ordering) {
      throw Errors.at(
          value,
          label.name() + " is text, in which '10' comes before '9'; for that order, add quotes");
    }
    return SqlLiterals.text(value);
  }

  static Operator operator(Token token) {
    return switch (token.getType()) {
      case ZephSqlLexer.EQUAL -> Operator.EQUAL;
      case ZephSqlLexer.LESS -> Operator.LESS;
      case ZephSqlLexer.AT_MOST -> Operator.AT_MOST;
      case ZephSqlLexer.GREATER -> Operator.GREATER;
      case ZephSqlLexer.AT_LEAST -> Operator.AT_LEAST;
      default -> Operator.NOT_EQUAL;
    };
  }

  private static Condition any(List<Condition> operands) {
    return operands.size() == 1 ? operands.get(0) : new Condition.Any(operands);
  }
}
