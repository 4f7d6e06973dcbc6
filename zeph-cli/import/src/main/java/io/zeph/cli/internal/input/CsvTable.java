package io.zeph.cli.internal.input;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.CharBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** A CSV file's rows below its header, without blank rows and repeated headers. */
record CsvTable(InputFile file, CsvHeader header) {
  private static final int HEADER_SEARCH_CHARS = 1 << 20;

  static CsvTable open(InputFile file, List<String> requiredColumns) {
    try (BufferedReader text = file.open()) {
      CharBuffer start = CharBuffer.allocate(HEADER_SEARCH_CHARS);
      int read = 0;
      while (read >= 0 && start.hasRemaining()) {
        read = text.read(start);
      }
      return new CsvTable(
          file, CsvHeader.find(file.name(), start.flip().toString(), requiredColumns));
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  void forEach(Consumer<CsvRow> action) {
    try (BufferedReader text = file.open()) {
      for (long line = 1; line < header.line(); line++) {
        text.readLine();
      }
      CsvScanner rows = new CsvScanner(file.name(), text, header.separator(), header.line());
      CsvRow names = Objects.requireNonNull(rows.next());
      for (CsvRow row = rows.next(); row != null; row = rows.next()) {
        if (!row.isBlankFrom(0) && !row.cells().equals(names.cells())) {
          action.accept(row);
        }
      }
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  /** Hands {@code invalid} each row that is too wide, or on which {@code action} finds a fault. */
  void forEachChecked(InvalidRows invalid, Consumer<CsvRow> action) {
    forEach(
        row -> {
          try {
            requireFit(row);
            action.accept(row);
          } catch (InvalidRowException e) {
            invalid.add(file.name(), row.line(), e.reason());
          }
        });
  }

  private void requireFit(CsvRow row) {
    int width = header.names().size();
    if (row.cells().size() > width && !row.isBlankFrom(width)) {
      throw new InvalidRowException(
          "the row has "
              + row.cells().size()
              + " cells and the header "
              + width
              + "; a cell that holds the separator needs quotes");
    }
  }
}
