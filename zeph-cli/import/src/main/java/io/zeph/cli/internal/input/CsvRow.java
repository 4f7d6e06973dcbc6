package io.zeph.cli.internal.input;

import java.util.List;

/** The tidied cells of a row that starts on {@code line}. */
record CsvRow(long line, List<String> cells) {
  String cell(int column) {
    if (column >= cells.size()) {
      throw new InvalidRowException(
          "the row ends after " + cells.size() + " of the header's cells");
    }
    String cell = cells.get(column);
    if (cell.indexOf('\ufffd') >= 0) {
      throw new InvalidRowException("this is not UTF-8 text; save the file as UTF-8");
    }
    return cell;
  }

  /** For a first look at a column, which leaves faults for later. */
  String cellOrEmpty(int column) {
    return column < cells.size() ? cells.get(column) : "";
  }

  boolean isBlankFrom(int column) {
    return cells.stream().skip(column).allMatch(String::isEmpty);
  }
}
