package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.sort.ExternalSort;
import io.zeph.cli.internal.input.sort.SpillFile;
import io.zeph.cli.internal.input.table.Header;
import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.cli.internal.input.time.TimeColumn;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Schema;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A user's file of many owners' readings, in any order. It is read twice: first to settle how it
 * writes dates and numbers, then to check and sort its rows.
 */
public final class ReadingsFile {
  private final String name;
  private final InputOptions options;
  private final Schema schema;
  private final Path scratch;
  private final RowReader reader;
  private final InputReport report;
  private final Owners owners;
  private final boolean oneStream;
  private long clamped;

  /**
   * Checks that the needed columns are there, and reads the metadata.
   *
   * @param queried the attributes that need a column even if they are optional
   * @param scratch a private folder, which will hold readings until the caller deletes it
   */
  public ReadingsFile(
      InputFile file,
      OwnerSource source,
      InputOptions options,
      Schema schema,
      Set<String> queried,
      Path scratch) {
    this(file, source, options, schema, queried, scratch, line -> {});
  }

  /**
   * The same for a file that may be long.
   *
   * @param progress is told each line that is reached
   */
  public ReadingsFile(
      InputFile file,
      OwnerSource source,
      InputOptions options,
      Schema schema,
      Set<String> queried,
      Path scratch,
      LongConsumer progress) {
    if (options.timeColumns().isEmpty()) {
      throw new InvalidInputException("name the column with each row's time with --time-column");
    }
    this.name = file.name();
    this.options = options;
    this.schema = schema;
    this.scratch = scratch;
    oneStream = source.idColumn() == null;
    report = new InputReport(options.skipInvalid());
    reader = new RowReader(file.stored(scratch), source.idColumn(), options, schema, queried);
    Header names = survey(progress);
    owners = new Owners(schema, names, source, metadataFile(source), options, queried);
  }

  /**
   * Checks every row. Call it once.
   *
   * @param windows the query's, or null if it gives single readings
   * @param progress is told each line that is reached
   */
  public SortedReadings sort(@Nullable Windows windows, LongConsumer progress) {
    reader.requireTimeOfDay(windows);
    TimeColumn times = reader.newTimeColumn(windows);
    ExternalSort sort = new ExternalSort(scratch, PackedRow.width(schema));
    DuplicateFinder duplicates =
        new DuplicateFinder(scratch, DuplicateFinder.Order.BY_TIME_AND_LINE);
    EncodedReading reading = new EncodedReading(schema);
    Consumer<InputRow> read =
        row -> {
          progress.accept(row.line());
          if (reader.values().isOtherField(row)) {
            report.addOtherField();
            return;
          }
          String id = reader.id(row);
          long time = times.millis(id, row.line(), reader.time(row));
          int clampedHere = reader.values().read(id, row, reading);
          int owner = owners.number(id, row);
          long[] packed = PackedRow.pack(time, row.line(), owner, clampedHere, reading);
          packed[PackedRow.TAGS] = reader.values().spansRows() ? reader.tags(row) : 0;
          sort.add(packed);
          // The rows of one reading's fields share their time, and that needs no warning.
          long field = reader.values().field(row).hashCode();
          duplicates.add(field << Integer.SIZE | owner, time, reader.digest(row), row.line());
        };
    reader.report(reader.table().forEach(row -> report.attempt(row, read)), times, report);
    owners.warnings().forEach(report::warn);
    SpillFile sorted = withoutSurplus(sort, duplicates);
    if (sorted.rows() == 0) {
      throw noValidRow();
    }
    return new SortedReadings(schema, owners.all(), sorted, clamped);
  }

  /** Complete once the rows are sorted. */
  public InputReport report() {
    return report;
  }

  private Header survey(LongConsumer progress) {
    reader
        .table()
        .forEach(
            row -> {
              progress.accept(row.line());
              reader.observe(row);
            });
    Header names = reader.allNames();
    if (names == null) {
      reader.table().forEach(row -> report.attempt(row, unused -> {}));
      throw noValidRow();
    }
    reader.requireColumns();
    return names;
  }

  private @Nullable MetadataFile metadataFile(OwnerSource source) {
    if (source.metadata() == null) {
      return null;
    }
    String key = OwnerSource.metadataKey(source.idColumn());
    InputFile file = InputFile.of(source.metadata(), options.encoding()).stored(scratch);
    return new MetadataFile(file, key, options, schema, report);
  }

  /** Leaves out duplicates, and then the readings that a tick has no room for. */
  private SpillFile withoutSurplus(ExternalSort sort, DuplicateFinder duplicates) {
    String advice =
        reader.adviceOnEqualTimes()
            + (oneStream ? "; if the file has several owners, pass --id-column" : "");
    TickCap cap = new TickCap(name, schema, owners.all(), advice, report);
    try (DuplicateFinder.Repeats repeats =
        new DuplicateFinder.Repeats(
            duplicates.finish(name, options.duplicates(), advice, report))) {
      Predicate<long[]> original =
          row -> {
            boolean repeat = repeats.includes(row[PackedRow.LINE]);
            if (repeat) {
              report.addDuplicate();
            }
            return !repeat;
          };
      Predicate<long[]> fitting =
          row -> {
            boolean fits = cap.test(row);
            clamped += fits ? row[PackedRow.CLAMPED] : 0;
            return fits;
          };
      return reader.values().spansRows()
          ? pivoted(sort, original).finish(fitting)
          : sort.finish(original.and(fitting));
    }
  }

  private ExternalSort pivoted(ExternalSort rows, Predicate<long[]> wanted) {
    Pivot pivot = new Pivot(name, schema, reader.values().fields(), scratch, report);
    rows.finish(
            row -> {
              if (wanted.test(row)) {
                pivot.add(row);
              }
              return false;
            })
        .delete();
    return pivot.finish();
  }

  private InvalidInputException noValidRow() {
    return new InvalidInputException(
        name
            + report
                .firstFault()
                .map(fault -> ": no row is valid; the first fault is " + fault)
                .orElse(": the file is empty, or has no rows below its header"));
  }
}
