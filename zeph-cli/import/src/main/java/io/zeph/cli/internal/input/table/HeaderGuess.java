package io.zeph.cli.internal.input.table;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the columns of a CSV file about which nothing is known. */
final class HeaderGuess {
  private static final int MAX_LINES = 120;
  private static final Pattern TIME_NAME = Pattern.compile("(?i)time|date");
  private static final Pattern ONLY_TIME_NAME = Pattern.compile("(?i)date|(date)?time(stamp)?");
  private static final Pattern DATE =
      Pattern.compile("\\d[-/.]\\w{1,3}[-/.]\\d|\\b(19|20)\\d\\d\\b.*\\d:\\d\\d|^1\\d{9}");

  private HeaderGuess() {}

  /** The header is the row with the most names and no data. Its first date marks the readings. */
  static KnownColumns of(InputFile file, Lines lines) throws IOException {
    HeaderSearch search =
        new HeaderSearch(file, lines, new KnownColumns(null, List.of(), List.of()));
    Header best = null;
    List<String> times = List.of();
    boolean binary = false;
    int seen = 0;
    int bestSeen = 0;
    for (String line; seen < MAX_LINES && (line = lines.peek(0)) != null; lines.skip(1)) {
      binary |= line.indexOf(0) >= 0;
      if (line.isBlank() || search.noteSeparator(line) || HeaderSearch.isComment(line)) {
        continue;
      }
      seen++;
      for (HeaderSearch.Found candidate : search.candidates()) {
        Header row = candidate.header();
        // A table of one row, above one with other columns, describes the export.
        boolean belowPreamble =
            best != null
                && seen == bestSeen + 2
                && !times.isEmpty()
                && row.titles().size() > 1
                && !row.has(times.get(0));
        if (score(row) > (best == null || belowPreamble ? 0 : score(best))) {
          best = row;
          bestSeen = seen;
          times = List.of();
        } else if (best != null && times.isEmpty() && row.separator() == best.separator()) {
          times = firstDateColumn(best, row.names());
        }
      }
    }
    if (best == null || (binary && times.isEmpty()) || best.titles().get(0).indexOf(0) >= 0) {
      throw search.notFound(null, binary);
    }
    List<String> titles = best.titles();
    return new KnownColumns(null, times, List.of(titles.get(titles.size() - 1)));
  }

  private static int score(Header row) {
    List<String> titles = row.titles();
    // Columns can be called 101 or "usage 2024".
    boolean surelyNames =
        titles.stream().anyMatch(ONLY_TIME_NAME.asMatchPredicate())
            && row.names().stream()
                .noneMatch(name -> name.contains(":") || DATE.matcher(name).find());
    if (row.names().stream().anyMatch(CellText::isData)
        && !surelyNames
        && !row.hasTimesAsColumns()) {
      return 0;
    }
    boolean namesTime = titles.stream().anyMatch(name -> TIME_NAME.matcher(name).find());
    return 2 * titles.size() + (namesTime ? 1 : 0);
  }

  private static List<String> firstDateColumn(Header header, List<String> cells) {
    return IntStream.range(0, Math.min(cells.size(), header.names().size()))
        .filter(i -> cells.get(i).length() < 100 && DATE.matcher(cells.get(i)).find())
        .mapToObj(header.names()::get)
        .filter(name -> !name.isEmpty())
        .limit(1)
        .toList();
  }
}
