package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.sort.SpillFile;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Valid readings on disk, in time order. */
public final class SortedReadings {
  /** When a reading was taken, and where the file has it. */
  public record Place(long timeMillis, long line) {}

  /** Takes readings one by one. It must not keep {@code reading}, which is reused. */
  public interface Visitor {
    void visit(int owner, long timeMillis, EncodedReading reading);
  }

  /** A place among the readings. */
  public static final class Cursor implements AutoCloseable {
    private final SpillFile.Cursor rows;
    private final EncodedReading reading;
    private long @Nullable [] next;

    private Cursor(SpillFile.Cursor rows, EncodedReading reading) {
      this.rows = rows;
      this.reading = reading;
      this.next = rows.next();
    }

    /** Visits the readings from here to just before a time. */
    public void visitBefore(long timeMillis, Visitor visitor) {
      for (;
          next != null && next[PackedRow.TIME] < timeMillis;
          next = rows.hasNext() ? rows.next() : null) {
        PackedRow.unpack(next, reading);
        visitor.visit((int) next[PackedRow.OWNER], next[PackedRow.TIME], reading);
      }
    }

    @Override
    public void close() {
      rows.close();
    }
  }

  private final Schema schema;
  private final List<Owner> owners;
  private final SpillFile file;
  private final Place first;
  private final Place last;
  private final long clamped;

  SortedReadings(Schema schema, List<Owner> owners, SpillFile file, long clamped) {
    this.schema = schema;
    this.owners = owners;
    this.file = file;
    this.first = place(0);
    this.last = place(file.rows() - 1);
    this.clamped = clamped;
  }

  /** A visitor is told an owner's index in this list. */
  public List<Owner> owners() {
    return owners;
  }

  public long count() {
    return file.rows();
  }

  public Place first() {
    return first;
  }

  public Place last() {
    return last;
  }

  /** How many values were moved into their attribute's range. */
  public long clamped() {
    return clamped;
  }

  public void forEach(Visitor visitor) {
    try (Cursor cursor = open()) {
      cursor.visitBefore(Long.MAX_VALUE, visitor);
    }
  }

  /** Starts a walk through the readings that can pause. */
  public Cursor open() {
    return new Cursor(file.open(0), new EncodedReading(schema));
  }

  /** The times of some owners' readings, in order. The stream must be closed. */
  public LongStream times(IntPredicate ofOwner) {
    SpillFile.Cursor rows = file.open(0);
    return Stream.generate(rows::next)
        .limit(file.rows())
        .filter(row -> ofOwner.test((int) row[PackedRow.OWNER]))
        .mapToLong(row -> row[PackedRow.TIME])
        .onClose(rows::close);
  }

  private Place place(long index) {
    try (SpillFile.Cursor rows = file.open(index)) {
      long[] row = rows.next();
      return new Place(row[PackedRow.TIME], row[PackedRow.LINE]);
    }
  }
}
