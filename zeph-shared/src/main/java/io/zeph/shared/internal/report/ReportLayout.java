package io.zeph.shared.internal.report;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.report.ProofStatement;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Cells;
import io.zeph.shared.internal.plan.HolderBit;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The values, called slots, that a two-server device puts in each report, and what it proves of
 * them.
 */
public final class ReportLayout {
  private final ProofStatement statement;
  private final int[] elements;
  private final long mostEvents;

  private final List<Column> columns;
  private final List<HolderBit> bits;

  private ReportLayout(
      List<Column> columns, int[] elements, Map<Bytes, HolderBit> bits, long mostEvents) {
    this.statement = Validity.of(columns, bits, mostEvents);
    this.columns = columns;
    this.elements = elements;
    this.bits = List.copyOf(bits.values());
    this.mostEvents = mostEvents;
  }

  /**
   * Resolves terms against the device's version of the schema, or any later one.
   *
   * @throws InvalidInputException if the schema lacks a column, or the reports would be too large
   */
  public static ReportLayout of(ReportTerms terms, Schema schema) {
    Map<Bytes, Column> known = new HashMap<>();
    Map<Bytes, Integer> offsets = new HashMap<>();
    int offset = 0;
    for (Column column : schema.columns()) {
      Bytes id = column.id();
      known.put(id, column);
      offsets.put(id, offset);
      offset += column.width();
    }
    List<Column> columns = new ArrayList<>();
    IntStream.Builder elements = IntStream.builder();
    for (Bytes id : terms.columns()) {
      Column column = known.remove(id);
      if (column == null) {
        throw new InvalidInputException("the schema lacks a column that the device reports");
      }
      columns.add(column);
      int first = Objects.requireNonNull(offsets.get(id));
      IntStream.range(first, first + column.width()).forEach(elements);
    }
    int[] places = elements.build().toArray();
    if (places.length > ProofStatement.MAX_SLOTS) {
      throw new InvalidInputException(
          "a two-server report would have %d values, and can have %d; use wider buckets or fewer statistics"
              .formatted(places.length, ProofStatement.MAX_SLOTS));
    }
    try {
      long events =
          Math.multiplyExact(terms.roundMillis() / terms.tickMillis(), terms.maxEventsPerTick());
      return new ReportLayout(columns, places, Map.of(), events);
    } catch (ArithmeticException | IllegalArgumentException e) {
      throw new InvalidInputException(
          "the totals of %s in a window are too large to prove under two-server; lower the bounds, the scale, maxEventsPerTick or the window"
              .formatted(String.join(", ", terms.attributes())));
    }
  }

  /**
   * The same for a device that may prove its counts. It then reports holder bits too, if a count
   * can be above 1 and the report has room for them.
   */
  public static ReportLayout of(ReportTerms terms, Schema schema, boolean provesCounts) {
    ReportLayout plain = of(terms, schema);
    if (!provesCounts || plain.mostEvents == 1) {
      return plain;
    }
    // Noise hides small cells by itself.
    Set<String> exact =
        terms.choices().stream()
            .filter(choice -> choice.budget() == null)
            .map(Choice::attribute)
            .collect(Collectors.toSet());
    Map<Bytes, HolderBit> bits =
        Cells.foreseenBits(
            plain.columns.stream().filter(column -> exact.containsAll(column.sources())).toList(),
            Cells.heldByAll(exact, schema));
    try {
      return new ReportLayout(plain.columns, plain.elements, bits, plain.mostEvents);
    } catch (IllegalArgumentException e) {
      return plain;
    }
  }

  /** Names a slot in the same way for all devices, whatever else they report. */
  static Bytes label(Bytes column, int element) {
    return Bytes.wrap(
        ByteBuffer.allocate(column.length() + Integer.BYTES)
            .put(column.asBuffer())
            .putInt(element)
            .array());
  }

  public ProofStatement statement() {
    return statement;
  }

  /** Those for a round's totals. Any holder bits follow them. */
  public int slots() {
    return elements.length;
  }

  /** The readings that a round can have. */
  public long mostEvents() {
    return mostEvents;
  }

  /** What a report with these totals holds. */
  public long[] values(long[] totals) {
    Map<Bytes, Integer> offsets = new HashMap<>();
    int offset = 0;
    for (Column column : columns) {
      offsets.put(column.id(), offset);
      offset += column.width();
    }
    long[] values = Arrays.copyOf(totals, totals.length + bits.size());
    for (int bit = 0; bit < bits.size(); bit++) {
      values[totals.length + bit] =
          bits.get(bit)
              .of(
                  cell -> {
                    int first = Objects.requireNonNull(offsets.get(cell.columnId()));
                    return cell.countElements().stream().mapToLong(at -> totals[first + at]).sum();
                  });
    }
    return values;
  }

  /** Adds the reported part of a vector of all the schema's columns to a round's totals. */
  public void add(long[] vector, long[] totals) {
    for (int slot = 0; slot < elements.length; slot++) {
      totals[slot] += vector[elements[slot]];
    }
  }
}
