package io.zeph.query.internal.result;

import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Term;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A sum, count, mean, variance or deviation, overall or for each bucket of another attribute.
 *
 * @param series one for each of the function's terms, in their order
 */
public record Moment(String name, Function function, List<Series> series) implements Statistic {
  public enum Function {
    SUM,
    COUNT,
    AVG,
    VAR_POP,
    VAR_SAMP,
    STDDEV_POP,
    STDDEV_SAMP;

    public List<Term> terms() {
      return switch (this) {
        case SUM -> List.of(Term.X);
        case COUNT -> List.of(Term.COUNT);
        case AVG -> List.of(Term.COUNT, Term.X);
        case VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> List.of(Term.COUNT, Term.X, Term.XX);
      };
    }
  }

  public Moment {
    series = List.copyOf(series);
  }

  @Override
  public @Nullable Object value(WindowTotals totals) {
    List<List<BigDecimal>> terms = series.stream().map(totals::of).toList();
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < series.get(0).size(); i++) {
      int bucket = i;
      values.add(valueOf(terms.stream().map(term -> term.get(bucket)).toList(), totals.isNoisy()));
    }
    return shaped(values);
  }

  @Override
  public Schema type() {
    Schema one =
        switch (function) {
          case SUM -> AvroTypes.decimal(series.get(0).scale());
          case COUNT -> Schema.create(Schema.Type.LONG);
          default -> Schema.create(Schema.Type.DOUBLE);
        };
    return perBucket() ? Schema.createArray(isTotal() ? one : AvroTypes.optional(one)) : one;
  }

  @Override
  public boolean perBucket() {
    return series.get(0).column().by() != null;
  }

  @Override
  public boolean isTotal() {
    return series.size() == 1;
  }

  @Override
  public boolean isCount() {
    return function == Function.COUNT;
  }

  @Override
  public boolean hasInterval() {
    return isTotal() || function == Function.AVG;
  }

  @Override
  public @Nullable Object interval(WindowTotals totals) {
    if (isTotal()) {
      return Statistic.super.interval(totals);
    }
    // Each may miss half as often, so that both hold together 95% of the time.
    List<List<BigDecimal>> counts = totals.intervals(series.get(0), WindowTotals.MISS / 2);
    List<List<BigDecimal>> sums = totals.intervals(series.get(1), WindowTotals.MISS / 2);
    List<@Nullable Object> intervals = new ArrayList<>();
    for (int i = 0; i < counts.size(); i++) {
      intervals.add(quotients(sums.get(i), counts.get(i)));
    }
    return shaped(intervals);
  }

  private @Nullable List<BigDecimal> quotients(List<BigDecimal> sums, List<BigDecimal> counts) {
    List<BigDecimal> corners = new ArrayList<>();
    for (BigDecimal count : counts) {
      for (BigDecimal sum : sums) {
        BigDecimal corner = possibleMean(sum, count);
        if (corner == null) {
          return null;
        }
        corners.add(corner);
      }
    }
    return List.of(Collections.min(corners), Collections.max(corners));
  }

  private @Nullable Object valueOf(List<BigDecimal> terms, boolean noisy) {
    BigDecimal first = terms.get(0);
    return switch (function) {
      case SUM -> first;
      case COUNT -> first.longValueExact();
      case AVG -> noisy ? possibleMean(terms.get(1), first) : Numbers.ratio(terms.get(1), first);
      case VAR_POP -> Numbers.ratio(spread(terms, noisy), Numbers.divisor(first, false));
      case VAR_SAMP -> Numbers.ratio(spread(terms, noisy), Numbers.divisor(first, true));
      case STDDEV_POP -> Numbers.rootOfRatio(spread(terms, noisy), Numbers.divisor(first, false));
      case STDDEV_SAMP -> Numbers.rootOfRatio(spread(terms, noisy), Numbers.divisor(first, true));
    };
  }

  /** Only for noise: an owner's shift may take a mean past the bounds on purpose. */
  private @Nullable BigDecimal possibleMean(BigDecimal sum, BigDecimal count) {
    BigDecimal mean = Numbers.ratio(sum, count);
    Attribute x = operand();
    return mean == null ? null : Numbers.real(mean.max(x.decode(x.min())).min(x.decode(x.max())));
  }

  /** Noise can push the sum of squares past what any data could give. */
  private BigDecimal spread(List<BigDecimal> terms, boolean noisy) {
    BigDecimal n = terms.get(0);
    BigDecimal spread =
        Numbers.centred(n, terms.get(2), terms.get(1), terms.get(1)).max(BigDecimal.ZERO);
    return noisy ? spread.min(Numbers.mostCentred(n, operand(), operand())) : spread;
  }

  private Attribute operand() {
    return series.get(0).column().operands().get(0);
  }

  private @Nullable Object shaped(List<@Nullable Object> buckets) {
    return perBucket() ? Collections.unmodifiableList(buckets) : buckets.get(0);
  }
}
