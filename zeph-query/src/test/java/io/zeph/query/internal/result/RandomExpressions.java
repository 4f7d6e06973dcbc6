package io.zeph.query.internal.result;

import java.math.BigDecimal;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes random expressions over the groups of {@code Queries.SENSOR}. */
final class RandomExpressions {

  /** SQLite has no decimals, so its text gives a whole number of the last decimal place. */
  record Exact(String zeph, String sqlite, int scale) {
    String at(int wanted) {
      return "(" + sqlite + " * 1" + "0".repeat(wanted - scale) + ")";
    }

    String real() {
      return "(" + sqlite + " / 1e" + scale + ")";
    }
  }

  private final Random random;

  RandomExpressions(long seed) {
    random = new Random(seed);
  }

  /** Both engines get this same text, with few parentheses, so each applies its own precedence. */
  String whole(int depth) {
    if (depth == 0) {
      return pick(
          "SUM(s.pulse)", "COUNT(`skin-temp`)", "COUNT(*)", "age", "s.age", "0", "2", "7", "-3");
    }
    String inner = whole(depth - 1);
    return switch (random.nextInt(9)) {
      case 0 -> pick("(", "- (", "ABS(") + inner + ")";
      case 1 -> "COALESCE(" + inner + ", NULL, " + whole(depth - 1) + ")";
      case 2 ->
          "CASE WHEN %s THEN %s WHEN %s THEN 1 %s END"
              .formatted(condition(depth - 1), inner, condition(0), pick("", "ELSE " + whole(0)));
      case 3 -> "CASE %s WHEN %s THEN 5 ELSE %s END".formatted(inner, whole(0), whole(0));
      case 4 -> inner + pick(" -1", "+2", "-4");
      default -> inner + pick(" + ", " - ", " * ", " % ") + whole(depth - 1);
    };
  }

  String condition(int depth) {
    String not = pick("", "NOT ");
    return switch (random.nextInt(depth == 0 ? 5 : 8)) {
      case 0 ->
          whole(depth) + pick(" = ", " <> ", " != ", " < ", " <= ", " > ", " >= ") + whole(depth);
      case 1 -> whole(depth) + " IS " + not + "NULL";
      case 2 -> "%s %sIN (%s, 2, %s)".formatted(whole(depth), not, whole(0), pick("NULL", "7"));
      case 3 -> "%s %sBETWEEN %s AND %s".formatted(whole(depth), not, whole(0), whole(0));
      case 4 -> random.nextBoolean() ? like() : "region " + pick("<", "=", ">=") + " 'ab'";
      case 5 -> not + "(" + condition(depth - 1) + ")";
      default -> not + condition(depth - 1) + pick(" AND ", " OR ") + condition(depth - 1);
    };
  }

  String like() {
    String pattern =
        Stream.generate(() -> pick("%", "%", "_", "a", "b", "A", "!%", "!_", "!!", "\\", "😀"))
            .limit(random.nextInt(5))
            .collect(Collectors.joining());
    return "region " + pick("", "NOT ") + "LIKE '" + pattern + "'" + pick("", " ESCAPE '!'");
  }

  Exact decimal(int depth) {
    if (depth == 0) {
      BigDecimal number = BigDecimal.valueOf(random.nextInt(61) - 30, random.nextInt(3));
      return switch (random.nextInt(4)) {
        case 0 -> new Exact("age", "age", 0);
        case 1 ->
            new Exact(number.toPlainString(), "(" + number.unscaledValue() + ")", number.scale());
        default -> new Exact("SUM(`skin-temp`)", "COALESCE(SUM(`skin-temp`), 0)", 1);
      };
    }
    Exact a = decimal(depth - 1);
    Exact b = decimal(random.nextInt(depth));
    int scale = Math.max(a.scale(), b.scale());
    String sign = pick(" + ", " - ", " % ");
    return switch (random.nextInt(6)) {
      case 0 ->
          new Exact(
              "(" + a.zeph() + " * " + b.zeph() + ")",
              "(" + a.sqlite() + " * " + b.sqlite() + ")",
              a.scale() + b.scale());
      case 1 -> new Exact("(" + a.zeph() + " / 4)", "(" + a.sqlite() + " * 25)", a.scale() + 2);
      case 2 -> rounded(a);
      case 3 ->
          new Exact(
              "CASE WHEN %1$s < %2$s THEN %1$s ELSE COALESCE(%2$s, 1) END"
                  .formatted(a.zeph(), b.zeph()),
              "CASE WHEN %1$s < %2$s THEN %1$s ELSE COALESCE(%2$s, 1%3$s) END"
                  .formatted(a.at(scale), b.at(scale), "0".repeat(scale)),
              scale);
      default ->
          new Exact(
              "(" + a.zeph() + sign + b.zeph() + ")",
              "(" + a.at(scale) + sign + b.at(scale) + ")",
              scale);
    };
  }

  /** Drops one place, by flooring what is half a step higher. */
  private static Exact rounded(Exact a) {
    int places = a.scale() - 1;
    String tens = "CAST(FLOOR((" + a.sqlite() + " + 5) / 10.0) AS INTEGER)";
    return new Exact(
        "ROUND(" + a.zeph() + ", " + places + ")",
        places < 0 ? "(" + tens + " * 10)" : tens,
        Math.max(0, places));
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
