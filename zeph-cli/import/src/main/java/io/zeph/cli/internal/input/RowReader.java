package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.table.CellText;
import io.zeph.cli.internal.input.table.Header;
import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.cli.internal.input.table.InputTable;
import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.cli.internal.input.table.KnownColumns;
import io.zeph.cli.internal.input.table.LineCounts;
import io.zeph.cli.internal.input.time.TimeColumn;
import io.zeph.cli.internal.input.time.TimeOptions;
import io.zeph.cli.internal.input.time.TimeSpelling;
import io.zeph.cli.internal.input.value.InfluxFields;
import io.zeph.cli.internal.input.value.MissingValues;
import io.zeph.cli.internal.input.value.ValueColumns;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.text.Suggestions;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a row's id, time and values, once the rows have shown how they write them. */
final class RowReader {
  private static final int MAX_NAMES = 1_000;
  private static final Pattern TIME_OF_DAY =
      Pattern.compile("(?i)([01]?\\d|2[0-4]):[0-5]\\d(\\D.{0,30})?");

  /** A spreadsheet shows, and saves, six digits of a long number. */
  private static final Pattern ROUNDED_ID = Pattern.compile("\\d([.,]\\d{1,14})?E\\+\\d\\d");

  private final InputTable table;
  private final Schema schema;
  private final TimeOptions timeOptions;
  private final boolean zoneGiven;
  private final MissingValues missing;
  private final TimeSpelling spelling;
  private final ValueColumns values;
  private final String onlyId;

  /** The names of all tables so far. */
  private @Nullable Header allNames;

  /** A column that holds times of day, and that no option names. */
  private @Nullable String clockColumn;

  private @Nullable Header header;
  private int idColumn = -1;
  private List<Integer> timeColumns = List.of();
  private @Nullable RowDigest digest;
  private @Nullable RowDigest tags;

  /**
   * @param idColumn null if the file is one stream, which is then named after it
   * @param queried see {@link ValueColumns}
   */
  RowReader(
      InputFile file,
      @Nullable String idColumn,
      InputOptions options,
      Schema schema,
      @Nullable Set<String> queried) {
    this.schema = schema;
    timeOptions = options.times();
    zoneGiven = options.hasZone();
    missing = options.missing();
    spelling = new TimeSpelling(file.name(), timeOptions);
    values =
        new ValueColumns(
            schema, queried, options.columnNames(schema), missing, options.numberConvention());
    table =
        new InputTable(file, new KnownColumns(idColumn, options.timeColumns(), values.headers()));
    onlyId = asId(file.stem());
    List<String> keys = table.known().keys();
    if (keys.stream().map(key -> key.toLowerCase(Locale.ROOT)).distinct().count() < keys.size()) {
      throw new InvalidInputException("--id-column and --time-column must name different columns");
    }
  }

  InputTable table() {
    return table;
  }

  /** The names of all tables, or null if no whole row was observed. */
  @Nullable Header allNames() {
    return allNames;
  }

  /** Notes what a row shows about the file. Its faults are left for later. */
  void observe(InputRow row) {
    if (row.fault() != null) {
      return;
    }
    boolean newTable = !row.header().equals(header);
    locate(row.header());
    if (newTable && (allNames == null || allNames.names().size() < MAX_NAMES)) {
      allNames = allNames == null ? row.header() : allNames.union(row.header());
    }
    values.observe(row);
    if (hasTimes() && !timeColumns.contains(-1)) {
      spelling.observe(row.line(), timeCell(row::cellOrEmpty));
      if (newTable && timeColumns.size() == 1 && clockColumn == null) {
        clockColumn = findClockColumn(row);
      }
    }
  }

  /** Throws unless the rows observed so far have every column that is needed. */
  void requireColumns() {
    if (allNames != null) {
      table.known().requireKeys(allNames);
      values.requireColumns(allNames);
      if (!zoneGiven) {
        requireZone(allNames);
      }
    }
  }

  /**
   * Refuses a time column that would put every reading at midnight, where the hour matters.
   *
   * @param windows null if the query has none, or is not known
   */
  void requireTimeOfDay(@Nullable Windows windows) {
    long finest = windows == null ? schema.tickMillis() : windows.size().meanMillis();
    if (allNames == null || !hasTimes() || finest >= TimeColumn.DAY_MILLIS) {
      return;
    }
    String dates = Suggestions.quote(table.known().times().get(0));
    String cause =
        "%s holds dates without a time of day, but the %s shorter than a day; "
            .formatted(dates, windows == null ? "schema's tick is" : "query's window is");
    if (clockColumn != null && spelling.hasOnlyMidnights()) {
      throw new InvalidInputException(
          table.file().name(),
          allNames.line(),
          cause
              + "pass --time-column "
              + dates
              + " --time-column "
              + Suggestions.quote(clockColumn));
    }
    if (windows != null && spelling.hasOnlyDates()) {
      throw new InvalidInputException(
          table.file().name(),
          allNames.line(),
          cause + "name the time of day with a second --time-column, or use SIZE 1 DAY");
    }
  }

  /** For one pass over the rows. */
  TimeColumn newTimeColumn(@Nullable Windows windows) {
    return new TimeColumn(
        spelling,
        timeOptions,
        schema.tickMillis(),
        windows == null ? new Windows(schema.tickMillis(), Windows.UTC) : windows,
        table.file().isPipe() ? null : this::forEachTime);
  }

  boolean hasTimes() {
    return !table.known().times().isEmpty();
  }

  boolean hasOnlyDates() {
    return spelling.hasOnlyDates();
  }

  ValueColumns values() {
    return values;
  }

  String id(InputRow row) {
    String name = table.known().id();
    if (name == null) {
      return onlyId;
    }
    locate(row.header());
    requireColumn(row, idColumn, name);
    return id(row.cell(idColumn), missing);
  }

  static String id(String cell, MissingValues missing) {
    if (missing.inText(cell)) {
      throw InvalidRowException.of("the id is missing");
    }
    if (cell.contains("E+") && ROUNDED_ID.matcher(cell).matches()) {
      throw InvalidRowException.withAdvice(
          "a spreadsheet has rounded the id, so that owners cannot be told apart; export it again,"
              + " with the column as text");
    }
    try {
      return Names.require("stream", cell);
    } catch (InvalidInputException e) {
      throw InvalidRowException.of(e);
    }
  }

  /** The text of the row's time, from one column or two. */
  String time(InputRow row) {
    locate(row.header());
    // In a short row, the time's cell may hold anything.
    values.requireCells(row);
    for (int i = 0; i < timeColumns.size(); i++) {
      requireColumn(row, timeColumns.get(i), table.known().times().get(i));
      String cell = row.cell(timeColumns.get(i));
      if (!CellText.isData(cell) && missing.inNumbers(cell)) {
        throw InvalidRowException.of("the time is missing");
      }
    }
    return timeCell(row::cell);
  }

  /** Equal for rows that agree in everything but the spelling of their id and time. */
  long digest(InputRow row) {
    locate(row.header());
    if (digest == null) {
      digest = new RowDigest(row.header(), this::isKey);
    }
    return digest.of(row);
  }

  /** Equal for InfluxDB's rows that have the same tags. */
  long tags(InputRow row) {
    locate(row.header());
    if (tags == null) {
      List<String> names = row.header().names();
      tags =
          new RowDigest(
              row.header(),
              column -> isKey(column) || InfluxFields.isFieldOrValue(names.get(column)));
    }
    return tags.of(row);
  }

  /** Tells the user what a pass has met. */
  void report(LineCounts lines, TimeColumn times, InputReport report) {
    String file = table.file().name();
    values.warnings().forEach(report::warn);
    report.addNotes(file, lines.notes());
    report.warn(
        file, lines.hashRows(), "read despite its #, since it has a time and every cell", "");
    report.warn(
        file,
        lines.quotedRows(),
        "a quoted cell holds lines that look like rows, and they are not read",
        "; remove the quotes if they are stray");
    if (!zoneGiven && times.mixesZones()) {
      report.warn(
          file
              + " has times with an offset from UTC and times without one, which count as UTC; if"
              + " those are local, pass --time-zone");
    }
    if (times.sawEndOfDay() && timeOptions.marks() == null) {
      report.warn(
          file
              + " has the time 24:00, which counts for the next day; if its times mark the ends of"
              + " intervals, pass --time-marks end");
    }
  }

  /** A clause on the option that may tell rows of one id and time apart, or nothing. */
  String adviceOnEqualTimes() {
    return clockColumn != null && spelling.hasOnlyMidnights()
        ? "; for the time of day, add --time-column " + Suggestions.quote(clockColumn)
        : "";
  }

  /** Times under a header such as "Time (CET)" are not UTC, whatever the default is. */
  private void requireZone(Header names) {
    for (String column : table.known().times()) {
      if (spelling.needsZoneOf(column)) {
        throw new InvalidInputException(
            table.file().name(),
            names.line(),
            Suggestions.quote(column)
                + " names a zone that its times do not; say whether they follow summer time, as"
                + " in --time-zone Europe/Berlin, or not, as in --time-zone +01:00");
      }
    }
  }

  private boolean isKey(int column) {
    return column == idColumn || timeColumns.contains(column);
  }

  private void forEachTime(TimeColumn.Visitor visitor) {
    table.forEach(
        row -> {
          try {
            if (!values.isOtherField(row)) {
              visitor.visit(id(row), row.line(), time(row));
            }
          } catch (InvalidRowException e) {
            // The fault is reported when the row is read.
          }
        });
  }

  private String timeCell(IntFunction<String> cells) {
    String first = cells.apply(timeColumns.get(0));
    return timeColumns.size() == 1 ? first : spelling.join(first, cells.apply(timeColumns.get(1)));
  }

  private static @Nullable String findClockColumn(InputRow row) {
    List<String> names = row.header().names();
    return IntStream.range(0, names.size())
        .filter(i -> !names.get(i).isEmpty() && TIME_OF_DAY.matcher(row.cellOrEmpty(i)).matches())
        .mapToObj(names::get)
        .findFirst()
        .orElse(null);
  }

  private static void requireColumn(InputRow row, int column, String name) {
    if (column < 0) {
      throw InvalidRowException.of(
          (row.header().isJson()
                  ? "the object has no field "
                  : "the table that starts on line " + row.header().line() + " has no column ")
              + Suggestions.quote(name));
    }
  }

  private void locate(Header next) {
    if (!next.equals(header)) {
      header = next;
      String id = table.known().id();
      idColumn = id == null ? -1 : next.column(id).orElse(-1);
      timeColumns =
          table.known().times().stream().map(name -> next.column(name).orElse(-1)).toList();
      digest = null;
      tags = null;
    }
  }

  /** Cuts a file's name to what an id can be. */
  private static String asId(String name) {
    StringBuilder id = new StringBuilder();
    CellText.tidy(name)
        .codePoints()
        .filter(c -> Names.isValid(Character.toString(c)))
        .takeWhile(c -> id.length() + Character.charCount(c) <= Names.MAX_LENGTH)
        .forEach(id::appendCodePoint);
    return id.isEmpty() ? "stream" : id.toString();
  }
}
