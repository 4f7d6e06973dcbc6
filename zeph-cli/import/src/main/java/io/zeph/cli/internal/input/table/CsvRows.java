package io.zeph.cli.internal.input.table;

import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of all the tables in a CSV file. A row with a time is a reading. Any other may be a new
 * header, a comment, or a note such as a footer.
 */
final class CsvRows implements RowSource {
  private static final Pattern ANNOTATION =
      Pattern.compile("#(?<name>datatype|group|default)(?<mark>[,;\\t ]).*");
  private static final Pattern DIGITS = Pattern.compile("-?\\d+");
  private static final String NO_END =
      "cannot tell where this row ends: a quote is not closed, text follows a closing quote, or the"
          + " row has over a million characters";

  private final InputFile file;
  private final boolean piped;
  private final Lines lines;
  private final KnownColumns known;
  private final LineCounts counts;
  private final HeaderSearch search;
  private final Notes notes = new Notes();
  private final Header first;
  private Header header;
  private int timeColumn;

  /** InfluxDB's values for the empty cells of this table, and of the next. */
  private List<String> defaults = List.of();

  private List<String> nextDefaults = List.of();
  private boolean afterAnnotation;
  private boolean afterBreak;

  /** The number of cells in the table's previous row, or 0 before its first. */
  private int lastWidth;

  CsvRows(InputFile file, Lines lines, KnownColumns known, LineCounts counts) throws IOException {
    this.file = file;
    this.piped = file.isPipe();
    this.lines = lines;
    this.known = known;
    this.counts = counts;
    this.search = new HeaderSearch(file, lines, known);
    HeaderSearch.Found found = search.first(this::passTitle);
    this.first = found.header();
    this.header = first;
    startTable(found);
  }

  @Override
  public @Nullable InputRow next() throws IOException {
    for (String line; (line = lines.peek(0)) != null; ) {
      InputRow row = take(line);
      if (row != null) {
        return row;
      }
    }
    return null;
  }

  /** Consumes the next line, or the lines of the next row. Returns null if they hold no reading. */
  private @Nullable InputRow take(String line) throws IOException {
    long number = lines.number();
    if (noteAnnotation(line) || search.noteSeparator(line)) {
      return passBreak();
    }
    boolean comment = HeaderSearch.isComment(line);
    // A pipe must not stall on a quote that never closes.
    int maxLines = comment || piped ? 1 : Integer.MAX_VALUE;
    CsvRecord record = CsvRecord.peek(lines, header.separator(), maxLines);
    List<String> cells = record == null ? List.of() : record.cells();
    if (record != null && CellText.areBlankFrom(0, cells)) {
      return passBreak();
    }
    if (!CellText.isData(timeCell(cells)) && startsTable(record, comment)) {
      return null;
    }
    if (comment && !isHashRow(line, cells)) {
      if (cells.size() == header.names().size() && cells.stream().anyMatch(CellText::isData)) {
        counts.notes().add(number);
      }
      return passBreak();
    }
    if (record == null) {
      if (!piped) {
        throw new InvalidInputException(file.name(), number, NO_END);
      }
      lines.skip(1);
      return InputRow.broken(
          number, header, "a quote is not closed on this line, or text follows one");
    }
    if (hidesRows(record)) {
      counts.quotedRows().add(number);
    }
    lines.skip(record.lines());
    // A footer can pass for the header of a table without times.
    Header table = timeColumn < 0 ? first : header;
    boolean note =
        !known.times().isEmpty()
            && notes.isNote(cells, table, timeCell(cells), lastWidth == 0, afterBreak);
    afterBreak = note;
    afterAnnotation = false;
    if (note) {
      counts.notes().add(number);
      return null;
    }
    if (comment) {
      counts.hashRows().add(number);
    }
    return row(number, cells);
  }

  /** A line above the first header. The user must hear of one that looks like a reading. */
  private void passTitle(String line) throws IOException {
    if (!noteAnnotation(line) && !HeaderSearch.isComment(line) && notes.addTitle(line)) {
      counts.notes().add(lines.number());
    }
  }

  private @Nullable InputRow passBreak() {
    afterBreak = true;
    lines.skip(1);
    return null;
  }

  private InputRow row(long number, List<String> cells) {
    int width = header.names().size();
    boolean grew = lastWidth > 0 && cells.size() > lastWidth;
    lastWidth = cells.size();
    if (cells.size() > width
        && (!CellText.areBlankFrom(width, cells) || (grew && hasSplitNumber(cells)))) {
      return InputRow.broken(
          number,
          header,
          "the row has %d cells and the header %d; more cells often mean that one holds the separator and needs quotes"
              .formatted(cells.size(), width));
    }
    if (cells.size() == width
        && header.names().get(width - 1).isEmpty()
        && !cells.get(width - 1).isEmpty()
        && hasSplitNumber(cells)) {
      return InputRow.broken(
          number,
          header,
          "the last column has a cell but no name; name it, or quote any number with a decimal"
              + " comma");
    }
    for (int i = 0; i < Math.min(cells.size(), defaults.size()); i++) {
      if (cells.get(i).isEmpty()) {
        cells.set(i, defaults.get(i));
      }
    }
    return new InputRow(number, header, cells, null);
  }

  /** Two stray quotes make one valid cell of all the rows between them. */
  private boolean hidesRows(CsvRecord record) throws IOException {
    for (int i = 1; i < record.lines(); i++) {
      String line = Objects.requireNonNull(lines.peek(i));
      List<String> cells =
          List.of(line.split(Pattern.quote(String.valueOf(header.separator())), -1));
      if (cells.size() >= header.names().size() && CellText.isData(timeCell(cells))) {
        return true;
      }
    }
    return false;
  }

  /** An unquoted 1,5 pushes an empty last cell out, which looks like a trailing separator. */
  private boolean hasSplitNumber(List<String> cells) {
    return header.separator() == ','
        && IntStream.range(1, cells.size())
            .anyMatch(
                i ->
                    DIGITS.matcher(cells.get(i - 1)).matches()
                        && DIGITS.matcher(cells.get(i)).matches());
  }

  /** Whether the line is one of those that InfluxDB writes above each header. */
  private boolean noteAnnotation(String line) throws IOException {
    Matcher annotation = ANNOTATION.matcher(line);
    if (!annotation.matches()) {
      return false;
    }
    afterAnnotation = true;
    if (annotation.group("name").equals("default")) {
      // After a space, the first column has a value too.
      char separator = annotation.group("mark").replace(' ', ',').charAt(0);
      CsvRecord record = CsvRecord.peek(lines, separator, 1);
      nextDefaults = new ArrayList<>(record == null ? List.of("#default") : record.cells());
      nextDefaults.set(0, nextDefaults.get(0).substring("#default".length()).strip());
    }
    return true;
  }

  /** If the next row is a header, makes it the one in force. */
  private boolean startsTable(@Nullable CsvRecord record, boolean comment) throws IOException {
    // Files that were joined need not share their separator.
    List<HeaderSearch.Found> candidates =
        record == null || (record.cells().size() == 1 && header.names().size() > 1)
            ? search.candidates()
            : List.of(
                new HeaderSearch.Found(
                    new Header(file, lines.number(), header.separator(), record.cells()),
                    record.lines()));
    for (HeaderSearch.Found candidate : candidates) {
      if (hasOurNames(candidate.header()) || (!comment && headsOtherTable(candidate.header()))) {
        startTable(candidate);
        return true;
      }
    }
    return false;
  }

  private boolean hasOurNames(Header row) {
    List<String> titles = first.titles();
    // In a row of text, one cell can equal a column's name by chance.
    return known.hasKeys(row)
        && (timeColumn >= 0 || row.countOf(titles) >= Math.min(2, titles.size()));
  }

  /** The rows below such a header must not be read under the names of the one before. */
  private boolean headsOtherTable(Header row) {
    if (row.titles().size() < 2 || row.names().stream().anyMatch(CellText::isData)) {
      return false;
    }
    return afterAnnotation
        || (lastWidth > 0
            && !timeCell(row.names()).isEmpty()
            && (afterBreak || row.countOf(first.titles()) > 0));
  }

  private void startTable(HeaderSearch.Found found) {
    Header next = found.header();
    lines.skip(found.lines());
    if (!next.names().equals(header.names()) || next.separator() != header.separator()) {
      header = next;
    }
    timeColumn = known.times().isEmpty() ? -1 : header.column(known.times().get(0)).orElse(-1);
    // A header that is only repeated, as between two pages, keeps its annotations.
    if (afterAnnotation || header == next) {
      defaults = nextDefaults;
    }
    nextDefaults = List.of();
    afterAnnotation = false;
    afterBreak = false;
    lastWidth = 0;
  }

  /** An id can be #12, and a spreadsheet writes #N/A. */
  private boolean isHashRow(String line, List<String> cells) {
    return line.matches("#[^#\\s].*")
        && cells.size() == header.names().size()
        && (timeColumn < 0 ? cells.size() > 1 : timeColumn > 0 && CellText.isData(timeCell(cells)));
  }

  private String timeCell(List<String> cells) {
    return timeColumn >= 0 && timeColumn < cells.size() ? cells.get(timeColumn) : "";
  }
}
