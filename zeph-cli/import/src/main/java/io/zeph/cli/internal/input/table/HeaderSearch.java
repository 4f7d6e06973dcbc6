package io.zeph.cli.internal.input.table;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a CSV file's first header below its titles and comments, and with it the separator. */
final class HeaderSearch {
  static final String SEPARATORS = ",;\t|";

  private static final String COLUMN_ADVICE =
      "To read an attribute from another column, pass --column ATTRIBUTE=HEADER.";
  private static final int MAX_TITLE_LINES = 100;
  private static final int MAX_HEADER_LINES = 20;
  private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)\"?sep=([^\\w\"])\"?[,;\\h]*");
  private static final Pattern NUMBERS_ONLY = Pattern.compile("[-+\\d.,;:/|\\hTZ]+");

  /** A header and the number of its lines. */
  record Found(Header header, int lines) {}

  private final InputFile file;
  private final Lines lines;
  private final KnownColumns known;
  private String separators = SEPARATORS;

  HeaderSearch(InputFile file, Lines lines, KnownColumns known) {
    this.file = file;
    this.lines = lines;
    this.known = known;
  }

  /**
   * Passes over the titles, and stops in front of the header. Failing that, it says what the
   * likeliest header lacks.
   *
   * @param passing is shown each line that is passed over, while it is still the next one
   */
  Found first(LineAction passing) throws IOException {
    Comparator<Header> likelihood =
        Comparator.comparingInt(known::countIn).thenComparingInt(each -> each.titles().size());
    Header likeliest = null;
    boolean binary = false;
    int titles = 0;
    for (String line; titles < MAX_TITLE_LINES && (line = lines.peek(0)) != null; lines.skip(1)) {
      if (!noteSeparator(line)) {
        for (Found candidate : candidates()) {
          Header header = candidate.header();
          // A title such as "Date: 1 May" can have one of the names by chance.
          if (known.hasKeys(header) && (known.keys().size() > 1 || known.hasValue(header))) {
            return candidate;
          }
          if (!header.titles().isEmpty()
              && (!isComment(line) || known.countIn(header) > 0)
              && (likeliest == null || likelihood.compare(header, likeliest) > 0)) {
            likeliest = header;
          }
        }
      }
      binary |= line.indexOf(0) >= 0;
      // A sensor's pipe could take hours to fill a hundred lines.
      if (file.isPipe() && NUMBERS_ONLY.matcher(line).matches() && CellText.isData(line)) {
        break;
      }
      titles += isComment(line) || line.isBlank() ? 0 : 1;
      passing.accept(line);
    }
    throw notFound(likeliest, binary);
  }

  /** The next line as a header under each separator, the one with the most known names first. */
  List<Found> candidates() throws IOException {
    List<Found> candidates = new ArrayList<>();
    for (int i = 0; i < separators.length(); i++) {
      char separator = separators.charAt(i);
      CsvRecord row = CsvRecord.peek(lines, separator, file.isPipe() ? 1 : MAX_HEADER_LINES);
      if (row != null) {
        candidates.add(
            new Found(new Header(file, lines.number(), separator, row.cells()), row.lines()));
      }
    }
    candidates.sort(Comparator.comparingInt(each -> -known.countIn(each.header())));
    return candidates;
  }

  /** Whether the line is Excel's {@code sep=;}, whose separator is then tried first. */
  boolean noteSeparator(String line) {
    Matcher declared = SEPARATOR_LINE.matcher(line);
    if (declared.matches()) {
      separators = declared.group(1) + SEPARATORS;
    }
    return declared.matches();
  }

  static boolean isComment(String line) {
    return line.startsWith("#") || line.startsWith("//") || line.startsWith("```");
  }

  InvalidInputException notFound(@Nullable Header likeliest, boolean binary) {
    if (binary) {
      return new InvalidInputException(
          file.name()
              + ": "
              + file.wrongEncoding()
              + ". Save a workbook as CSV, and unpack any archive whose name does not end in .gz");
    }
    if (likeliest == null) {
      return new InvalidInputException(file.name() + ": the file has no header row");
    }
    if (known.times().isEmpty() && known.countIn(likeliest) == 0) {
      // Without a time to give it away, the row could be readings, so it is not shown.
      likeliest.requireDecoded();
      String name = (known.keys().isEmpty() ? known.values() : known.keys()).get(0);
      return new InvalidInputException(
          file.name(),
          likeliest.line(),
          "no column is named "
              + Suggestions.quote(name)
              + "."
              + Suggestions.didYouMean(name, likeliest.titles())
              + (known.keys().isEmpty() ? " " + COLUMN_ADVICE : ""));
    }
    known.requireKeys(likeliest);
    String value = known.values().get(0);
    return likeliest.lacks(value, "", COLUMN_ADVICE);
  }

  interface LineAction {
    void accept(String line) throws IOException;
  }
}
