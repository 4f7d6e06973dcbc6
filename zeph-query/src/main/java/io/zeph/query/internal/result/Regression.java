package io.zeph.query.internal.result;

import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.math.BigDecimal;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A least-squares line, correlation or covariance, over the readings that have both values.
 *
 * @param swapped whether the independent variable is the column's second operand
 */
public record Regression(String name, Function function, Column column, boolean swapped)
    implements Statistic {

  public enum Function {
    REGR_SLOPE,
    REGR_INTERCEPT,
    REGR_R2,
    REGR_COUNT,
    CORR,
    COVAR_POP,
    COVAR_SAMP
  }

  @Override
  public List<Series> series() {
    List<Term> terms =
        switch (function) {
          case REGR_COUNT -> List.of(Term.COUNT);
          case COVAR_POP, COVAR_SAMP -> List.of(Term.COUNT, Term.X, Term.Y, Term.XY);
          case REGR_SLOPE, REGR_INTERCEPT -> List.of(Term.COUNT, Term.X, Term.Y, Term.XX, Term.XY);
          case REGR_R2, CORR -> List.of(Term.values());
        };
    return terms.stream().map(this::seriesOf).toList();
  }

  @Override
  public @Nullable Object value(WindowTotals totals) {
    BigDecimal n = total(totals, Term.COUNT);
    if (n.signum() <= 0 && function != Function.REGR_COUNT) {
      return null;
    }
    return switch (function) {
      case REGR_COUNT -> n.longValueExact();
      case COVAR_POP -> Numbers.ratio(possibleXy(totals, n), Numbers.divisor(n, false));
      case COVAR_SAMP -> Numbers.ratio(possibleXy(totals, n), Numbers.divisor(n, true));
      case REGR_SLOPE -> Numbers.ratio(xy(totals), xx(totals));
      case REGR_INTERCEPT ->
          Numbers.ratio(
              total(totals, Term.Y)
                  .multiply(xx(totals))
                  .subtract(total(totals, Term.X).multiply(xy(totals))),
              n.multiply(xx(totals)));
      case REGR_R2, CORR -> fit(totals);
    };
  }

  @Override
  public Schema type() {
    return Schema.create(isTotal() ? Schema.Type.LONG : Schema.Type.DOUBLE);
  }

  @Override
  public boolean isTotal() {
    return function == Function.REGR_COUNT;
  }

  @Override
  public boolean isCount() {
    return isTotal();
  }

  private @Nullable BigDecimal fit(WindowTotals totals) {
    BigDecimal xx = xx(totals);
    BigDecimal yy = centred(totals, Term.YY, Term.Y, Term.Y);
    if (xx.signum() <= 0) {
      return null;
    }
    BigDecimal whole = xx.multiply(yy);
    BigDecimal xy = xy(totals);
    // Only noise or a lying device can make the explained part larger than the whole.
    BigDecimal explained = xy.pow(2).min(whole);
    if (function == Function.CORR) {
      return Numbers.rootOfRatio(xy.signum() < 0 ? explained.negate() : explained, whole);
    }
    return yy.signum() == 0 ? Numbers.real(BigDecimal.ONE) : Numbers.ratio(explained, whole);
  }

  private BigDecimal possibleXy(WindowTotals totals, BigDecimal n) {
    BigDecimal most = Numbers.mostCentred(n, column.operands().get(0), column.operands().get(1));
    return totals.isNoisy() ? xy(totals).min(most).max(most.negate()) : xy(totals);
  }

  private BigDecimal xx(WindowTotals totals) {
    return centred(totals, Term.XX, Term.X, Term.X);
  }

  private BigDecimal xy(WindowTotals totals) {
    return centred(totals, Term.XY, Term.X, Term.Y);
  }

  private BigDecimal centred(WindowTotals totals, Term products, Term left, Term right) {
    return Numbers.centred(
        total(totals, Term.COUNT),
        total(totals, products),
        total(totals, left),
        total(totals, right));
  }

  private BigDecimal total(WindowTotals totals, Term term) {
    return totals.of(seriesOf(term)).get(0);
  }

  private Series seriesOf(Term term) {
    return new Series(column, swapped ? mirrored(term) : term, List.of(0, 1));
  }

  private static Term mirrored(Term term) {
    return switch (term) {
      case X -> Term.Y;
      case Y -> Term.X;
      case XX -> Term.YY;
      case YY -> Term.XX;
      case COUNT, XY -> term;
    };
  }
}
