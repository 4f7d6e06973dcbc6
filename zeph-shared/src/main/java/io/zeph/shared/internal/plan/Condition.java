package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.text.Like;
import io.zeph.shared.internal.wire.Since;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A test of a stream's id and metadata. As in SQL, a comparison with no value is unknown. */
public sealed interface Condition extends StreamFilter
    permits Condition.Compare,
        Condition.IsNull,
        Condition.Not,
        Condition.All,
        Condition.Any,
        Condition.Matches {
  Condition ALWAYS = new All(List.of());

  enum Truth {
    FALSE,
    UNKNOWN,
    TRUE
  }

  enum Operator {
    EQUAL,
    NOT_EQUAL,
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST;

    /** Takes the result of a {@code compareTo}. */
    public boolean holds(int order) {
      return switch (this) {
        case EQUAL -> order == 0;
        case NOT_EQUAL -> order != 0;
        case LESS -> order < 0;
        case AT_MOST -> order <= 0;
        case GREATER -> order > 0;
        case AT_LEAST -> order >= 0;
      };
    }
  }

  /** A metadata attribute's value, or the stream's id under its reserved name. */
  static @Nullable String valueOf(String attribute, String stream, Map<String, String> metadata) {
    return attribute.equals(MetadataAttribute.STREAM_ID) ? stream : metadata.get(attribute);
  }

  /** Exact totals with and without a named stream would differ by that stream's value. */
  static boolean choosesExactTotalById(Disclosure disclosure, Condition filter) {
    return disclosure.scope() == Disclosure.Scope.POPULATION
        && !disclosure.noisy()
        && readsStreamId(filter);
  }

  /** Whether any test in a condition, however deep, is of the stream's id. */
  static boolean readsStreamId(Condition condition) {
    return attributes(condition).anyMatch(MetadataAttribute.STREAM_ID::equals);
  }

  /** What a condition reads, with repeats. */
  static Stream<String> attributes(Condition condition) {
    return tests(condition)
        .map(
            test -> {
              if (test instanceof Compare compare) {
                return compare.attribute();
              }
              return test instanceof IsNull isNull
                  ? isNull.attribute()
                  : ((Matches) test).attribute();
            });
  }

  /** Whether its patterns would take too long to match. */
  static boolean isTooCostly(Condition condition) {
    return tests(condition)
            .mapToLong(
                test -> test instanceof Matches like ? Math.max(1, like.pattern().length()) : 0)
            .sum()
        > Like.MAX_CHARACTERS;
  }

  private static Stream<Condition> tests(Condition condition) {
    if (condition instanceof Not not) {
      return tests(not.operand());
    }
    if (condition instanceof All all) {
      return all.operands().stream().flatMap(Condition::tests);
    }
    return condition instanceof Any any
        ? any.operands().stream().flatMap(Condition::tests)
        : Stream.of(condition);
  }

  /** Compares as 64-bit integers if {@code numeric}, and as text otherwise. */
  record Compare(String attribute, Operator operator, String value, boolean numeric)
      implements Condition {
    @Override
    public Truth evaluate(String stream, Map<String, String> metadata) {
      String actual = valueOf(attribute, stream, metadata);
      if (actual == null) {
        return Truth.UNKNOWN;
      }
      int order;
      try {
        order =
            numeric
                ? Long.compare(Long.parseLong(actual), Long.parseLong(value))
                : actual.compareTo(value);
      } catch (NumberFormatException e) {
        return Truth.UNKNOWN;
      }
      return operator.holds(order) ? Truth.TRUE : Truth.FALSE;
    }
  }

  record IsNull(String attribute) implements Condition {
    @Override
    public Truth evaluate(String stream, Map<String, String> metadata) {
      return valueOf(attribute, stream, metadata) == null ? Truth.TRUE : Truth.FALSE;
    }
  }

  record Not(Condition operand) implements Condition {
    @Override
    public Truth evaluate(String stream, Map<String, String> metadata) {
      return switch (operand.evaluate(stream, metadata)) {
        case TRUE -> Truth.FALSE;
        case FALSE -> Truth.TRUE;
        case UNKNOWN -> Truth.UNKNOWN;
      };
    }
  }

  record All(List<Condition> operands) implements Condition {
    @Override
    public Truth evaluate(String stream, Map<String, String> metadata) {
      Truth least = Truth.TRUE;
      for (Condition operand : operands) {
        Truth each = operand.evaluate(stream, metadata);
        least = each.compareTo(least) < 0 ? each : least;
      }
      return least;
    }
  }

  record Any(List<Condition> operands) implements Condition {
    @Override
    public Truth evaluate(String stream, Map<String, String> metadata) {
      return operands.stream()
          .map(operand -> operand.evaluate(stream, metadata))
          .max(Comparator.naturalOrder())
          .orElse(Truth.FALSE);
    }
  }

  /** Has a pattern of {@link Like}. */
  @Since(2)
  record Matches(String attribute, String pattern) implements Condition {
    @Override
    public Truth evaluate(String stream, Map<String, String> metadata) {
      String actual = valueOf(attribute, stream, metadata);
      if (actual == null) {
        return Truth.UNKNOWN;
      }
      return Like.matches(pattern, actual) ? Truth.TRUE : Truth.FALSE;
    }
  }
}
