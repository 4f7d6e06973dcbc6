package io.zeph.cli.internal.input;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Schema;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A user's file of readings. It is read twice: first to settle how it writes dates and numbers,
 * then to check and sort its rows.
 */
public final class ReadingsFile {
  private final InputOptions options;
  private final Schema schema;
  private final InvalidRows invalid;
  private final Path scratch;
  private final @Nullable TimeFormat givenFormat;
  private final CsvTable table;
  private final int idColumn;
  private final int timeColumn;
  private final ValueColumns values;
  private final Owners owners;
  private long clamped;

  /**
   * Checks the header and reads the metadata.
   *
   * @param queried the attributes that need a column even if they are optional
   * @param scratch a private folder, which will hold readings until the caller deletes it
   */
  public ReadingsFile(
      InputOptions options, Schema schema, Set<String> queried, InvalidRows invalid, Path scratch) {
    this.options = options;
    this.schema = schema;
    this.invalid = invalid;
    this.scratch = scratch;
    givenFormat = options.timeFormat() == null ? null : TimeFormat.named(options.timeFormat());
    table =
        CsvTable.open(
            InputFile.of(options.readings(), scratch),
            List.of(options.idColumn(), options.timeColumn()));
    idColumn = table.header().requiredColumn(options.idColumn());
    timeColumn = table.header().requiredColumn(options.timeColumn());
    if (idColumn == timeColumn) {
      throw new InvalidInputException("--id-column and --time-column name the same column");
    }
    values = new ValueColumns(schema, table.header(), queried);
    MetadataFile metadata =
        options.metadata() == null
            ? null
            : new MetadataFile(
                InputFile.of(options.metadata(), scratch), options.idColumn(), schema, invalid);
    owners = new Owners(schema, table.header(), metadata, options.defaultMetadata(), queried);
  }

  /**
   * Checks every row. Call it once.
   *
   * @param windows the query's, which decide whether an hour that a zone repeats is ambiguous
   * @param progress is told each line that is reached
   */
  public SortedReadings sort(Windows windows, LongConsumer progress) {
    TimeColumn times = new TimeColumn(survey(), options.zone(), windows);
    ExternalSort sort = new ExternalSort(scratch, PackedRow.width(schema));
    EncodedReading reading = new EncodedReading(schema);
    table.forEachChecked(
        invalid,
        row -> {
          progress.accept(row.line());
          String id = Owners.id(row.cell(idColumn));
          long time = times.millis(id, row.cell(timeColumn));
          int clampedHere = values.read(row, reading);
          sort.add(PackedRow.pack(time, row.line(), owners.number(id, row), reading));
          clamped += clampedHere;
        });
    String file = table.file().name();
    SpillFile sorted = sort.finish(new TickCap(file, schema, owners.all(), invalid));
    if (sorted.rows() == 0) {
      throw new InvalidInputException(
          invalid.count() == 0
              ? file + ": the file has no rows below its header"
              : file + ": no row is valid; the first fault is " + invalid.examples().get(0));
    }
    return new SortedReadings(schema, owners.all(), sorted, clamped);
  }

  private TimeFormat survey() {
    DateOrderSurvey dates = new DateOrderSurvey(table.file().name());
    table.forEach(
        row -> {
          dates.observe(row.line(), row.cellOrEmpty(timeColumn));
          values.observe(row);
        });
    return givenFormat != null ? givenFormat : TimeFormat.any(dates.settle());
  }
}
