package io.zeph.cli.internal.init;

import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.cli.internal.input.time.TimeOptions;
import io.zeph.cli.internal.input.time.TimeSpelling;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Literals;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the columns that hold times. */
final class TimeColumns {
  private static final Pattern NAME =
      Pattern.compile(
          "(date)?time(stamp)?|date|datum|ts|epoch|day|start|from|at|zeit(stempel|punkt)?");
  private static final Pattern PLAIN_NAME =
      Pattern.compile("(?i)_?time(stamp)?|(uhr)?zeit|tijd|heure");
  private static final Pattern START = Pattern.compile("start|begin|from|von|van|d[eé]but");
  private static final Pattern END = Pattern.compile("end|stop|until|to|bis|ende|tot|fin");
  private static final int CELLS_TRIED = 100;

  private final String file;
  private final Sample sample;
  private final List<String> headers;
  private final TimeOptions options;
  private final List<String> times;

  TimeColumns(String file, Sample sample, List<String> headers, TimeOptions options) {
    this.file = file;
    this.sample = sample;
    this.headers = headers;
    this.options = options;
    this.times = headers.stream().filter(this::holdsTimes).toList();
  }

  /** The column with the readings' times, or their date and then their time of day. */
  List<String> best() {
    // A later table's times would leave all rows above it unread.
    List<String> inFirstTable = times.stream().filter(sample.rows().get(0).header()::has).toList();
    List<List<String>> choices =
        (inFirstTable.isEmpty() ? times : inFirstTable).stream().map(this::withTimeOfDay).toList();
    long most = choices.stream().mapToLong(this::distinct).max().orElse(0);
    return choices.stream()
        // The start of the whole export stands in every row.
        .filter(choice -> 2 * distinct(choice) > most)
        .min(
            Comparator.comparing((List<String> choice) -> rank(choice.get(0)))
                .thenComparing(sample::repeats))
        .orElseGet(() -> withTimeOfDay(byName()));
  }

  /** Whether a column holds dates, or times of day for the given dates. */
  boolean isTime(String header, String dates) {
    return times.contains(header) || completes(dates, header);
  }

  static boolean isEnd(String header) {
    return hasWord(header, END);
  }

  private static int rank(String header) {
    if (PLAIN_NAME.matcher(header).matches()) {
      return 0;
    }
    if (isEnd(header)) {
      return 3;
    }
    return hasWord(header, START) ? 1 : 2;
  }

  private long distinct(List<String> columns) {
    return sample.rows().size() - sample.repeats(columns);
  }

  /** Reading the column will say what is wrong with its spelling. */
  private String byName() {
    if (Stream.of("year", "month")
        .allMatch(part -> headers.stream().anyMatch(part::equalsIgnoreCase))) {
      throw new InvalidInputException(
          file + ": year and month have columns of their own; join the date's parts in one column");
    }
    return headers.stream()
        .filter(header -> hasWord(header, NAME))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    file + ": no column seems to hold times; name it with --time-column"));
  }

  private List<String> withTimeOfDay(String dates) {
    return Stream.concat(Stream.of(dates), timeOfDayFor(dates).stream()).toList();
  }

  private Optional<String> timeOfDayFor(String dates) {
    int place = headers.indexOf(dates);
    return headers.stream()
        .filter(header -> completes(dates, header))
        .min(
            Comparator.comparing((String header) -> isEnd(header) != isEnd(dates))
                .thenComparing(header -> Math.abs(headers.indexOf(header) - place)));
  }

  private boolean completes(String dates, String header) {
    if (times.contains(header)) {
      return false;
    }
    TimeSpelling spelling = new TimeSpelling(file, options);
    // Without a colon, only the name tells 18.30 from a number.
    boolean named = PLAIN_NAME.matcher(header).matches();
    return areTimes(
        sample.rows().stream()
            .filter(
                row ->
                    Sample.cell(row, header).contains(":")
                        || (named && !Sample.cell(row, header).isEmpty()))
            .limit(CELLS_TRIED)
            .map(row -> spelling.join(Sample.cell(row, dates), Sample.cell(row, header)))
            .toList());
  }

  /** Any large number could be a time, so there the name must say so too. */
  private boolean holdsTimes(String header) {
    List<String> cells = sample.cells(header).stream().limit(CELLS_TRIED).toList();
    boolean numbers =
        cells.stream().anyMatch(cell -> Literals.number(cell.replace(',', '.')).isPresent());
    return (!numbers || hasWord(header, NAME)) && areTimes(cells);
  }

  private boolean areTimes(List<String> cells) {
    TimeSpelling spelling = new TimeSpelling(file, options);
    int found = 0;
    for (String cell : cells) {
      try {
        spelling.observe(0, cell);
        spelling.parse(cell);
        found++;
      } catch (InvalidRowException e) {
        // Even a time column may have a few other cells.
      } catch (InvalidInputException dayAndMonthUnsettled) {
        found++;
      }
    }
    return 2 * found > cells.size();
  }

  private static boolean hasWord(String header, Pattern word) {
    return AttributeNames.words(header).stream().anyMatch(word.asMatchPredicate());
  }
}
