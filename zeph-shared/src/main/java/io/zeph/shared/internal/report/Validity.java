package io.zeph.shared.internal.report;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.report.Linear;
import io.zeph.crypto.internal.report.ProofStatement;
import io.zeph.shared.internal.plan.Cell;
import io.zeph.shared.internal.plan.HolderBit;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Predicate;
import io.zeph.shared.internal.schema.Term;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Turns columns into what a report must prove: that its totals could come from a round's readings.
 *
 * <p>With room for one reading, each column is exact: a value within its bounds or its filter's,
 * its true square or product, and one hot bucket, which holds the value. With room for more, totals
 * obey inequalities that keep them within what extreme readings would give. Two columns need not
 * show the same reading.
 */
final class Validity {
  /** The total of an operand over some readings within two bounds, and their count. */
  private record Sum(long min, long max, Linear count, Linear total) {
    Linear aboveMin() {
      return total.minus(count.times(min));
    }

    Linear belowMax() {
      return count.times(max).minus(total);
    }

    long span() {
      return Math.subtractExact(max, min);
    }
  }

  /** Stands in for the bounds of a cell that no value can reach. */
  private static final Predicate.Range NO_VALUES = new Predicate.Range(0, 0);

  private final ProofStatement.Builder proof = ProofStatement.builder();
  private final Map<Column, List<Linear>> slots = new LinkedHashMap<>();
  private final long events;

  private Validity(long events) {
    this.events = events;
  }

  /**
   * Throws {@link ArithmeticException} or {@link IllegalArgumentException} if that cannot be
   * proved.
   */
  static ProofStatement of(List<Column> columns, Map<Bytes, HolderBit> bits, long events) {
    Validity validity = new Validity(events);
    columns.forEach(validity::declare);
    List<Linear> bitSlots = bits.keySet().stream().map(validity.proof::slot).toList();
    columns.forEach(validity::constrain);
    Iterator<Linear> next = bitSlots.iterator();
    bits.values().forEach(bit -> validity.constrainBit(bit, next.next()));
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

  /** The bit is 1 exactly if the count is not 0. */
  private void constrainBit(HolderBit bit, Linear slot) {
    Linear count = countIn(bit.whole()).minus(countIn(bit.parts()));
    proof.requireProduct(slot, slot, slot);
    proof.requireProduct(slot, count, count);
    proof.requireNotNegative(count.minus(slot), events);
  }

  private Linear countIn(List<Cell> cells) {
    Linear all = Linear.constant(0);
    for (Cell cell : cells) {
      for (int bucket : cell.buckets()) {
        all = all.plus(slot(cell.column(), bucket, Term.COUNT));
      }
    }
    return all;
  }

  private void constrainCounts(Column column) {
    Linear all = Linear.constant(0);
    Attribute by = column.by();
    for (int cell = 0; cell < column.cells(); cell++) {
      Linear count = slot(column, cell, Term.COUNT);
      all = all.plus(count);
      if (by != null) {
        proof.requireNotNegative(count, valuesIn(column, cell, by).isEmpty() ? 0 : events);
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
    Attribute x = column.operands().get(0);
    Column histogram = Column.histogram(x, column.filter());
    if (column.by() != null || !slots.containsKey(histogram)) {
      requireBounds(sum);
      return;
    }
    Linear least = Linear.constant(0);
    Linear most = Linear.constant(0);
    long widest = 0;
    for (int bucket = 0; bucket < x.bucketCount(); bucket++) {
      Predicate.Range values = valuesIn(histogram, bucket, x).orElse(NO_VALUES);
      long low = values.low();
      long high = values.high();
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
    proof.requireNotNegative(about(x, x.min(), y, y.min(), products), most);
    proof.requireNotNegative(about(x, x.max(), y, y.max(), products), most);
    proof.requireNotNegative(about(x, x.min(), y, y.max(), products).times(-1), most);
    proof.requireNotNegative(about(x, x.max(), y, y.min(), products).times(-1), most);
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
    long widest = perRound(Math.multiplyExact(sum.span(), sum.span())) / 4 + 1;
    long largest = Math.max(Math.absExact(sum.min()), Math.absExact(sum.max()));
    // The variance is not negative, and no larger than if all readings lay on the bounds.
    proof.requireNotNegative(
        proof.product(sum.count(), squares).minus(proof.product(sum.total(), sum.total())),
        perRound(widest));
    proof.requireNotNegative(about(sum, sum.min(), sum, sum.max(), squares).times(-1), widest);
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
    Predicate.Range values =
        valuesIn(column, cell, column.operands().get(term == Term.X ? 0 : 1)).orElse(NO_VALUES);
    return new Sum(
        values.low(), values.high(), slot(column, cell, Term.COUNT), slot(column, cell, term));
  }

  /**
   * The least and greatest value in a cell, whose bucket or filter may be of that attribute too.
   */
  private static Optional<Predicate.Range> valuesIn(Column column, int cell, Attribute attribute) {
    long low = attribute.min();
    long high = attribute.max();
    if (attribute.equals(column.by())) {
      low = cell == 0 ? low : Math.max(low, attribute.edges().get(cell));
      high =
          cell == column.cells() - 1 ? high : Math.min(high, attribute.edges().get(cell + 1) - 1);
    }
    Predicate filter = column.filter();
    List<Predicate.Range> passing =
        filter != null && filter.attribute().equals(attribute)
            ? filter.ranges()
            : List.of(new Predicate.Range(low, high));
    List<Predicate.Range> both = new ArrayList<>();
    for (Predicate.Range each : passing) {
      both.add(new Predicate.Range(Math.max(low, each.low()), Math.min(high, each.high())));
    }
    return both.stream()
        .filter(each -> each.low() <= each.high())
        .reduce((first, last) -> new Predicate.Range(first.low(), last.high()));
  }

  private Linear slot(Column column, int cell, Term term) {
    List<Linear> own = slots.get(column);
    if (own == null) {
      throw new IllegalArgumentException("a column is reported without the one that bounds it");
    }
    return own.get(column.element(cell, term));
  }
}
