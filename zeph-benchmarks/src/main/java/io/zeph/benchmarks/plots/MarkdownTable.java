package io.zeph.benchmarks.plots;

import java.util.List;
import java.util.stream.Stream;

/** A table of a Markdown page. */
record MarkdownTable(List<String> titles, List<List<String>> rows) {
  /** The first table that has a column with this title. */
  static MarkdownTable withColumn(List<String> lines, String title) {
    for (int i = 0; i < lines.size(); i++) {
      if (isRow(lines.get(i)) && cells(lines.get(i)).contains(title)) {
        return new MarkdownTable(
            cells(lines.get(i)),
            lines.stream()
                .skip(i + 2L)
                .takeWhile(MarkdownTable::isRow)
                .map(MarkdownTable::cells)
                .toList());
      }
    }
    throw new IllegalArgumentException("no table has the column " + title);
  }

  String label(int row) {
    return rows.get(row).get(0);
  }

  double number(int row, String title) {
    if (!titles.contains(title)) {
      throw new IllegalArgumentException("the table of " + titles + " has no column " + title);
    }
    return Double.parseDouble(rows.get(row).get(titles.indexOf(title)).replace(",", ""));
  }

  private static boolean isRow(String line) {
    return line.startsWith("|");
  }

  private static List<String> cells(String line) {
    return Stream.of(line.strip().substring(1).split("\\|", 0)).map(String::strip).toList();
  }
}
