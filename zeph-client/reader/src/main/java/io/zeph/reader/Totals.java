package io.zeph.reader;

import io.zeph.reader.internal.DecryptedWindow;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import io.zeph.shared.internal.text.Suggestions;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one stream added up to in one window. If any time is {@link #missing}, the statistics throw
 * {@link ZephException}, so that nobody takes a part for the whole; {@link #partial} gives that
 * part.
 */
public final class Totals {
  private final List<Column> columns;
  private final DecryptedWindow opened;
  private final boolean partial;

  Totals(List<Column> columns, DecryptedWindow opened, boolean partial) {
    this.columns = columns;
    this.opened = opened;
    this.partial = partial;
  }

  /**
   * One sum that the schema has devices encode.
   *
   * @param term {@code COUNT}, {@code X}, {@code XX}, {@code Y}, {@code YY} or {@code XY}
   * @param operands the attributes x and y; none for a histogram
   * @param by the attribute for each of whose buckets there is a value, or null for one value
   * @param predicate the test that the readings passed, or null
   */
  public record Series(
      String term,
      List<String> operands,
      @Nullable String by,
      @Nullable String predicate,
      List<BigDecimal> values) {}

  /** The window's start. */
  public Instant from() {
    return Instant.ofEpochMilli(opened.window().start());
  }

  /** The window's end, exclusive. */
  public Instant until() {
    return Instant.ofEpochMilli(opened.window().end());
  }

  /** Whether all of the window is accounted for. Time without readings is. */
  public boolean isComplete() {
    return opened.missing().isEmpty();
  }

  /** The time that is not accounted for, in order. */
  public List<Missing> missing() {
    return opened.missing();
  }

  /** Whether homomorphic MACs vouch for the values, which needs a schema with {@code integrity}. */
  public boolean isVerified() {
    return opened.verified() && (partial || isComplete());
  }

  /** The same window, with statistics of only the time that is not missing. */
  public Totals partial() {
    return new Totals(columns, opened, true);
  }

  /** The number of readings that have a value. */
  public long count(String attribute) {
    return only(Term.COUNT, attribute, "count").longValueExact();
  }

  /**
   * Exact. It throws for an attribute that was not asked for, or if the sum could have overflowed.
   */
  public BigDecimal sum(String attribute) {
    return only(Term.X, attribute, "sum");
  }

  /** Empty without values. */
  public Optional<BigDecimal> mean(String attribute) {
    return over(sum(attribute), BigDecimal.valueOf(count(attribute)));
  }

  /** The population variance; empty without values. */
  public Optional<BigDecimal> variance(String attribute) {
    BigDecimal n = BigDecimal.valueOf(count(attribute));
    BigDecimal squares = only(Term.XX, attribute, "variance");
    return over(n.multiply(squares).subtract(sum(attribute).pow(2)), n.pow(2));
  }

  /** The count in each of the schema's buckets. */
  public List<Long> histogram(String attribute) {
    return find(Term.COUNT, List.of(), attribute, attribute, "histogram").stream()
        .map(BigDecimal::longValueExact)
        .toList();
  }

  /** All sums, from which every other statistic of the schema follows. */
  public List<Series> series() {
    List<Series> all = new ArrayList<>();
    for (Column column : columns) {
      for (Term term : column.terms()) {
        all.add(
            new Series(
                term.name(),
                names(column),
                column.by() == null ? null : column.by().name(),
                column.filter() == null ? null : column.filter().name(),
                values(column, term)));
      }
    }
    return all;
  }

  private BigDecimal only(Term term, String attribute, String what) {
    return find(term, List.of(attribute), null, attribute, what).get(0);
  }

  private List<BigDecimal> find(
      Term term, List<String> operands, @Nullable String by, String attribute, String what) {
    return columns.stream()
        .filter(
            each ->
                each.filter() == null
                    && each.terms().contains(term)
                    && names(each).equals(operands))
        .filter(each -> Objects.equals(each.by() == null ? null : each.by().name(), by))
        .findFirst()
        .map(column -> values(column, term))
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "%s was not asked for, or the schema has no %s of it"
                        .formatted(Suggestions.quote(attribute), what)));
  }

  private List<BigDecimal> values(Column column, Term term) {
    if (!partial && !isComplete()) {
      Missing first = missing().get(0);
      throw new ZephException(
          "the time from %s until %s is missing: %s"
              .formatted(first.from(), first.until(), first.reason()));
    }
    requireNoOverflow(column, term);
    return IntStream.range(0, column.cells())
        .mapToObj(cell -> BigDecimal.valueOf(word(column, cell, term), column.scale(term)))
        .toList();
  }

  /** Sums are mod 2^64, so they are right only if this many readings cannot pass 2^63. */
  private void requireNoOverflow(Column column, Term term) {
    if (term != Term.COUNT) {
      long readings = word(Column.totals(column.operands().get(0)), 0, Term.COUNT);
      BigInteger most =
          term.range(column.operands()).magnitude().multiply(BigInteger.valueOf(readings));
      if (most.bitLength() >= Long.SIZE) {
        throw new ZephException(
            "a sum of "
                + String.join(" and ", names(column))
                + " could have passed 2^63; use shorter windows");
      }
    }
  }

  private long word(Column column, int cell, Term term) {
    int offset = columns.subList(0, columns.indexOf(column)).stream().mapToInt(Column::width).sum();
    return opened.values().array()[offset + column.element(cell, term)];
  }

  private static List<String> names(Column column) {
    return column.operands().stream().map(Attribute::name).toList();
  }

  private static Optional<BigDecimal> over(BigDecimal numerator, BigDecimal denominator) {
    return denominator.signum() <= 0
        ? Optional.empty()
        : Optional.of(numerator.divide(denominator, MathContext.DECIMAL64));
  }
}
