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
  private static final Pattern END = Pattern.compile("end|stop|until|to|bis|ende");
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
    String column =
        times.stream()
            .min(
                Comparator.comparing(TimeColumns::isEnd)
                    .thenComparing(header -> sample.repeats(List.of(header))))
            // Reading it will say what is wrong with its spelling.
            .or(() -> headers.stream().filter(header -> hasWord(header, NAME)).findFirst())
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        file + ": no column seems to hold times; name it with --time-column"));
    return Stream.concat(Stream.of(column), timeOfDayFor(column).stream()).toList();
  }

  /** Whether a column holds dates, or times of day for the given dates. */
  boolean isTime(String header, String dates) {
    return times.contains(header) || completes(dates, header);
  }

  static boolean isEnd(String header) {
    return hasWord(header, END);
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
    return areTimes(
        sample.rows().stream()
            .filter(row -> Sample.cell(row, header).contains(":"))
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
