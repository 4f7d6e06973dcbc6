package io.zeph.cli.internal.init;

import io.zeph.cli.internal.input.table.InputRow;
import java.util.ArrayList;
import java.util.List;

/** A bounded number of a file's rows. */
final class Sample {
  private static final int MAX_CHARACTERS = 1_000_000;

  /** Stands for the memory that a cell takes beside its text. */
  private static final int PER_CELL = 4;

  private final List<InputRow> rows = new ArrayList<>();
  private long characters;

  /** The row's cell under this header, or an empty one. */
  static String cell(InputRow row, String header) {
    return row.cellOrEmpty(row.header().column(header).orElse(-1));
  }

  /** Keeps the row if there is room. */
  void add(InputRow row) {
    if (characters < MAX_CHARACTERS) {
      rows.add(row);
      characters += row.cells().stream().mapToLong(cell -> cell.length() + PER_CELL).sum();
    }
  }

  List<InputRow> rows() {
    return rows;
  }

  /** Without the empty ones. */
  List<String> cells(String header) {
    return rows.stream().map(row -> cell(row, header)).filter(cell -> !cell.isEmpty()).toList();
  }

  /** How many rows equal an earlier one in all of these columns. */
  long repeats(List<String> headers) {
    return rows.size() - rows.stream().map(row -> cells(row, headers)).distinct().count();
  }

  static List<String> cells(InputRow row, List<String> headers) {
    return headers.stream().map(header -> cell(row, header)).toList();
  }
}
