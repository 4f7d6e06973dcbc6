package io.zeph.cli.internal.input;

import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.schema.Schema;
import java.util.BitSet;

/** A reading as longs that sort by time and then by line. Two words stand for each value. */
final class PackedRow {
  static final int TIME = 0;
  static final int LINE = 1;
  static final int OWNER = 2;
  static final int CLAMPED = 3;

  /** A digest of InfluxDB's tags, or 0 where rows need no {@link Pivot}. */
  static final int TAGS = 4;

  private static final int VALUES = 5;

  private PackedRow() {}

  static int width(Schema schema) {
    return VALUES + 2 * schema.attributes().size();
  }

  static long[] pack(long timeMillis, long line, int owner, int clamped, EncodedReading reading) {
    long[] row = new long[VALUES + 2 * reading.size()];
    row[TIME] = timeMillis;
    row[LINE] = line;
    row[OWNER] = owner;
    row[CLAMPED] = clamped;
    for (int i = 0; i < reading.size(); i++) {
      row[VALUES + 2 * i] = reading.isPresent(i) ? 1 : 0;
      row[VALUES + 2 * i + 1] = reading.value(i);
    }
    return row;
  }

  static boolean has(long[] row, int attribute) {
    return row[VALUES + 2 * attribute] != 0;
  }

  /** Copies those of these attributes that the other row has. */
  static void join(long[] row, long[] other, BitSet attributes) {
    attributes.stream()
        .filter(i -> has(other, i))
        .forEach(i -> System.arraycopy(other, VALUES + 2 * i, row, VALUES + 2 * i, 2));
    row[CLAMPED] += other[CLAMPED];
  }

  static void unpack(long[] row, EncodedReading reading) {
    reading.clear();
    for (int i = 0; i < reading.size(); i++) {
      if (has(row, i)) {
        reading.setEncoded(i, row[VALUES + 2 * i + 1]);
      }
    }
  }
}
