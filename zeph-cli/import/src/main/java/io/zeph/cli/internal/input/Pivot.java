package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.sort.ExternalSort;
import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.schema.Schema;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;

/** Joins InfluxDB's rows of one series and instant into one reading, as Flux's pivot() does. */
final class Pivot {
  private record Series(long owner, long tags) {}

  private final String file;
  private final BitSet fields;
  private final InputReport report;
  private final ExternalSort joined;
  private final EncodedReading reading;
  private final Map<Series, long[]> atInstant = new LinkedHashMap<>();
  private long instant;

  /** {@code fields} are the attributes that have rows of their own. */
  Pivot(String file, Schema schema, BitSet fields, Path scratch, InputReport report) {
    this.file = file;
    this.fields = fields;
    this.report = report;
    joined = new ExternalSort(scratch, PackedRow.width(schema));
    reading = new EncodedReading(schema);
  }

  /** Takes a {@link PackedRow}. They must come in time order. */
  void add(long[] row) {
    if (row[PackedRow.TIME] != instant) {
      flush();
      instant = row[PackedRow.TIME];
    }
    Series series = new Series(row[PackedRow.OWNER], row[PackedRow.TAGS]);
    long[] earlier = atInstant.putIfAbsent(series, row);
    if (earlier == null) {
      return;
    }
    if (fields.stream().anyMatch(i -> PackedRow.has(earlier, i) && PackedRow.has(row, i))) {
      // Nothing shows which values of the other fields belong with the second one.
      report.addInvalid(
          file,
          row[PackedRow.LINE],
          InvalidRowException.withAdvice(
              "an earlier row has the same field, tags and time; keep one of them, as"
                  + " --duplicates drop does if their values agree"));
    } else {
      PackedRow.join(earlier, row, fields);
      report.addJoined();
    }
  }

  /** The readings. Call it after the last row. */
  ExternalSort finish() {
    flush();
    return joined;
  }

  private void flush() {
    for (long[] row : atInstant.values()) {
      PackedRow.unpack(row, reading);
      try {
        reading.requireComplete();
        joined.add(row);
      } catch (InvalidInputException e) {
        report.addInvalid(
            file,
            row[PackedRow.LINE],
            InvalidRowException.withAdvice(
                "among the rows with this time and these tags, "
                    + e.getMessage()
                    + "; make it optional in the schema"));
      }
    }
    atInstant.clear();
  }
}
