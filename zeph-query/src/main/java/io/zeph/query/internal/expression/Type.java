package io.zeph.query.internal.expression;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The type of an expression or an input. Any value can also be null.
 *
 * @param scale the decimal places of a decimal
 * @param symbols the only values of a text, if it is an enum
 * @param element what an array holds
 * @param buckets what an array's entries stand for, if it has one for each bucket
 */
public record Type(
    Kind kind, int scale, List<String> symbols, @Nullable Type element, @Nullable Buckets buckets) {
  public static final Type NULL = of(Kind.NULL, 0);
  public static final Type BOOLEAN = of(Kind.BOOLEAN, 0);
  public static final Type TEXT = of(Kind.TEXT, 0);
  public static final Type INTEGER = of(Kind.INTEGER, 0);
  public static final Type DOUBLE = of(Kind.DOUBLE, 0);

  /** Integers and decimals are exact. A double is rounded, like a mean. */
  public enum Kind {
    NULL,
    BOOLEAN,
    TEXT,
    INTEGER,
    DECIMAL,
    DOUBLE,
    ARRAY
  }

  /** Ranges of an attribute's buckets: two neighbouring cuts enclose one. */
  public record Buckets(String attribute, List<Integer> cuts) {
    public int size() {
      return cuts.size() - 1;
    }
  }

  public static Type decimal(int scale) {
    return of(Kind.DECIMAL, scale);
  }

  public static Type text(List<String> symbols) {
    return new Type(Kind.TEXT, 0, List.copyOf(symbols), null, null);
  }

  public static Type array(Type element, @Nullable Buckets buckets) {
    return new Type(Kind.ARRAY, 0, List.of(), element, buckets);
  }

  public boolean isNumber() {
    return kind == Kind.INTEGER || kind == Kind.DECIMAL || kind == Kind.DOUBLE;
  }

  /** The type that holds the values of both, if there is one. */
  public Optional<Type> with(Type other) {
    if (equals(other) || other.kind == Kind.NULL) {
      return Optional.of(this);
    }
    if (kind == Kind.NULL) {
      return Optional.of(other);
    }
    if (isNumber() && other.isNumber()) {
      boolean rounded = kind == Kind.DOUBLE || other.kind == Kind.DOUBLE;
      return Optional.of(rounded ? DOUBLE : decimal(Math.max(scale, other.scale)));
    }
    return kind == Kind.TEXT && other.kind == Kind.TEXT ? Optional.of(TEXT) : Optional.empty();
  }

  /** In the words of an error. */
  public String describe() {
    return switch (kind) {
      case NULL -> "NULL";
      case BOOLEAN -> "a condition";
      case TEXT -> "a text";
      case INTEGER, DECIMAL, DOUBLE -> "a number";
      case ARRAY -> "an array";
    };
  }

  private static Type of(Kind kind, int scale) {
    return new Type(kind, scale, List.of(), null, null);
  }
}
