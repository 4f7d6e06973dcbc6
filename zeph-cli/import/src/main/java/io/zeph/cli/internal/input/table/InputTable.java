package io.zeph.cli.internal.input.table;

import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV or JSON-lines file. Its first line that is no comment tells which it is. */
public record InputTable(InputFile file, KnownColumns known) {
  /** For a file whose columns nobody has named. It must not be a pipe. */
  public static InputTable withUnknownColumns(InputFile file) {
    try (Reader text = file.open()) {
      Lines lines = new Lines(file.name(), text);
      String start = firstContent(lines);
      return new InputTable(
          file,
          start == null || JsonRows.starts(start)
              ? new KnownColumns(null, List.of(), List.of())
              : HeaderGuess.of(file, lines));
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  /** Reads the file from its start. Rows in a run with the same columns share one header. */
  public LineCounts forEach(Consumer<InputRow> action) {
    LineCounts counts = new LineCounts();
    try (Reader text = file.open()) {
      Lines lines = new Lines(file.name(), text);
      String start = firstContent(lines);
      if (start != null) {
        RowSource rows =
            JsonRows.starts(start)
                ? new JsonRows(file, lines)
                : new CsvRows(file, lines, known, counts);
        for (InputRow row = rows.next(); row != null; row = rows.next()) {
          action.accept(row);
        }
      }
    } catch (IOException e) {
      throw file.unreadable(e);
    }
    return counts;
  }

  /** Looks past comments, which may hold the header or describe it. Null for a blank file. */
  private static @Nullable String firstContent(Lines lines) throws IOException {
    String line;
    while ((line = lines.peek(0)) != null && CellText.tidy(line).isEmpty()) {
      lines.skip(1);
    }
    long length = 0;
    for (int i = 1; line != null && length < Lines.MAX_LENGTH; i++) {
      String next = HeaderSearch.isComment(line) || line.isBlank() ? lines.peek(i) : null;
      if (next == null) {
        break;
      }
      length += line.length() + 1;
      line = next;
    }
    return line;
  }
}
