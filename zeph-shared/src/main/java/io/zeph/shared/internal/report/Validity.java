package io.zeph.shared.internal.report;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.report.Linear;
import io.zeph.crypto.internal.report.Statement;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Turns columns into what a report must prove: that its totals could come from a round's readings.
 *
 * <p>With room for one reading, that is exact: a value within its bounds, its true square or
 * product, and one hot bucket, which holds the value. With room for more, the totals must obey the
 * inequalities that all real readings obey, so a liar gets no further than extreme readings would.
 */
final class Validity {
  /** The total of an operand over some readings, and their count. */
  private record Sum(Attribute of, Linear count, Linear total) {
    Linear aboveMin() {
      return total.minus(count.times(of.min()));
    }

    Linear belowMax() {
      return count.times(of.max()).minus(total);
    }

    long span() {
      return Math.subtractExact(of.max(), of.min());
    }
  }

  private final Statement.Builder proof = Statement.builder();
  private final Map<Column, List<Linear>> slots = new LinkedHashMap<>();
  private final long events;

  private Validity(long events) {
    this.events = events;
  }

  /**
   * Throws {@link ArithmeticException} or {@link IllegalArgumentException} if that cannot be
   * proved.
   */
  static Statement of(List<Column> columns, long events) {
    Validity validity = new Validity(events);
    columns.forEach(validity::declare);
    columns.forEach(validity::constrain);
    return validity.proof.build();
  }

  private void declare(Column column) {
    Bytes id = column.id();
    slots.put(
        column,
        IntStream.range(0, column.width())
            .mapToObj(element -> proof.slot(ReportLayout.label(id, element)))
            .toList());
  }

  private void constrain(Column column) {
    if (column.terms().contains(Term.COUNT)) {
      constrainCounts(column);
    }
    for (int cell = 0; cell < column.cells(); cell++) {
      if (column.terms().contains(Term.XY)) {
        constrainPair(column, cell);
      } else if (column.terms().contains(Term.XX)) {
        Column sums = Column.sums(column.operands().get(0), column.by(), column.filter());
        requireSquares(sum(sums, cell, Term.X), slot(column, cell, Term.XX));
      } else if (column.terms().contains(Term.X)) {
        constrainSum(column, cell);
      }
    }
  }

  private void constrainCounts(Column column) {
    Linear all = Linear.constant(0);
    Attribute by = column.by();
    for (int cell = 0; cell < column.cells(); cell++) {
      Linear count = slot(column, cell, Term.COUNT);
      all = all.plus(count);
      if (by != null) {
        proof.requireNotNegative(count, events);
      }
    }
    if (by == null || !column.operands().isEmpty()) {
      proof.requireWithin(all, events);
    } else {
      Column counted =
          by.type() == Attribute.Type.ENUM
              ? Column.count(by, null, column.filter())
              : Column.sums(by, null, column.filter());
      proof.requireZero(all.minus(slot(counted, 0, Term.COUNT)));
    }
  }

  /** A histogram of the same readings bounds their sum more tightly than their count does. */
  private void constrainSum(Column column, int cell) {
    Sum sum = sum(column, cell, Term.X);
    Attribute x = sum.of();
    Column histogram = Column.histogram(x, column.filter());
    if (column.by() != null || !slots.containsKey(histogram)) {
      requireBounds(sum);
      return;
    }
    Linear least = Linear.constant(0);
    Linear most = Linear.constant(0);
    long widest = 0;
    for (int bucket = 0; bucket < x.bucketCount(); bucket++) {
      long low = bucket == 0 ? x.min() : Math.max(x.min(), x.edges().get(bucket));
      long high =
          bucket == x.bucketCount() - 1
              ? x.max()
              : Math.min(x.max(), x.edges().get(bucket + 1) - 1);
      Linear count = slot(histogram, bucket, Term.COUNT);
      least = least.plus(count.times(low));
      most = most.plus(count.times(high));
      widest = Math.max(widest, Math.subtractExact(high, low));
    }
    proof.requireNotNegative(sum.total().minus(least), perRound(widest));
    proof.requireNotNegative(most.minus(sum.total()), perRound(widest));
  }

  private void constrainPair(Column column, int cell) {
    Sum x = sum(column, cell, Term.X);
    Sum y = sum(column, cell, Term.Y);
    requireBounds(x);
    requireBounds(y);
    requireSquares(x, slot(column, cell, Term.XX));
    requireSquares(y, slot(column, cell, Term.YY));
    Linear products = slot(column, cell, Term.XY);
    if (events == 1) {
      proof.requireProduct(x.total(), y.total(), products);
      return;
    }
    long most = perRound(Math.multiplyExact(x.span(), y.span()));
    proof.requireNotNegative(about(x, x.of().min(), y, y.of().min(), products), most);
    proof.requireNotNegative(about(x, x.of().max(), y, y.of().max(), products), most);
    proof.requireNotNegative(about(x, x.of().min(), y, y.of().max(), products).times(-1), most);
    proof.requireNotNegative(about(x, x.of().max(), y, y.of().min(), products).times(-1), most);
  }

  private void requireBounds(Sum sum) {
    proof.requireNotNegative(sum.aboveMin(), perRound(sum.span()));
    proof.requireNotNegative(sum.belowMax(), perRound(sum.span()));
  }

  private void requireSquares(Sum sum, Linear squares) {
    if (events == 1) {
      proof.requireProduct(sum.total(), sum.total(), squares);
      return;
    }
    Attribute x = sum.of();
    long widest = perRound(Math.multiplyExact(sum.span(), sum.span())) / 4 + 1;
    long largest = Math.max(Math.absExact(x.min()), Math.absExact(x.max()));
    // The variance is not negative, and no larger than if all readings lay on the bounds.
    proof.requireNotNegative(
        proof.product(sum.count(), squares).minus(proof.product(sum.total(), sum.total())),
        perRound(widest));
    proof.requireNotNegative(about(sum, x.min(), sum, x.max(), squares).times(-1), widest);
    // Without any reading, neither of those rules out a negative total.
    proof.requireNotNegative(squares, perRound(Math.multiplyExact(largest, largest)));
  }

  /** The total of {@code (x - a)(y - b)}, from that of {@code xy}. */
  private static Linear about(Sum x, long a, Sum y, long b, Linear products) {
    return products
        .minus(x.total().times(b))
        .minus(y.total().times(a))
        .plus(x.count().times(Math.multiplyExact(a, b)));
  }

  private long perRound(long perReading) {
    return Math.multiplyExact(events, perReading);
  }

  private Sum sum(Column column, int cell, Term term) {
    return new Sum(
        column.operands().get(term == Term.X ? 0 : 1),
        slot(column, cell, Term.COUNT),
        slot(column, cell, term));
  }

  private Linear slot(Column column, int cell, Term term) {
    List<Linear> own = slots.get(column);
    if (own == null) {
      throw new IllegalArgumentException("a column is reported without the one that bounds it");
    }
    return own.get(column.element(cell, term));
  }
}
