package io.zeph.cli.internal.input;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The row that names a file's columns, and the separator under which it does. */
record CsvHeader(String file, long line, char separator, List<String> names) {
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
  private static final int MAX_TITLE_LINES = 100;

  /** Finds the first row that has all the required names, among the file's first lines. */
  static CsvHeader find(String file, String start, List<String> required) throws IOException {
    if (start.startsWith("PK\3\4") || start.chars().limit(8).anyMatch(c -> c == 0 || c == 0x1f)) {
      throw new InvalidInputException(file + ": this is not UTF-8 text; save it as CSV in UTF-8");
    }
    List<String> lines = start.lines().limit(MAX_TITLE_LINES).toList();
    List<CsvHeader> candidates = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      String rest = String.join("\n", lines.subList(i, lines.size()));
      for (char separator : SEPARATORS) {
        CsvHeader header = new CsvHeader(file, i + 1, separator, firstRow(rest, separator));
        if (header.countOf(required) == required.size()) {
          return header;
        }
        candidates.add(header);
      }
    }
    CsvHeader likeliest =
        candidates.stream()
            .filter(header -> !header.titles().isEmpty())
            .max(
                Comparator.<CsvHeader>comparingLong(header -> header.countOf(required))
                    .thenComparingInt(header -> header.titles().size()))
            .orElseThrow(
                () ->
                    new InvalidInputException(file + ": the file is empty, or has no header row"));
    throw likeliest.lacks(
        required.stream()
            .filter(name -> likeliest.matches(name).isEmpty())
            .findFirst()
            .orElseThrow(),
        "");
  }

  /** The column with this name, in any letter case if none has it exactly. */
  OptionalInt column(String name) {
    List<Integer> matches = matches(name);
    if (matches.size() > 1) {
      throw new InvalidInputException(
          file, line, "more than one column is named " + Suggestions.quote(name));
    }
    return matches.stream().mapToInt(Integer::intValue).findFirst();
  }

  int requiredColumn(String name) {
    return column(name).orElseThrow(() -> lacks(name, ""));
  }

  InvalidInputException lacks(String name, String need) {
    String hint = Suggestions.didYouMean(name, titles());
    // Unless the row is known to be a header, its cells could be readings.
    if (hint.isEmpty()
        && titles().size() == names.stream().filter(cell -> !cell.isEmpty()).count()) {
      hint =
          titles().stream()
              .limit(20)
              .map(Suggestions::quote)
              .collect(Collectors.joining(", ", " The header has ", "."));
    }
    return new InvalidInputException(
        file, line, "no column is named " + Suggestions.quote(name) + need + "." + hint);
  }

  private List<String> titles() {
    return names.stream()
        .filter(name -> !name.isEmpty() && Character.isLetter(name.codePointAt(0)))
        .toList();
  }

  private long countOf(List<String> wanted) {
    return wanted.stream().filter(name -> !matches(name).isEmpty()).count();
  }

  private List<Integer> matches(String name) {
    String wanted = Cells.tidy(name);
    List<Integer> loose =
        IntStream.range(0, names.size())
            .filter(i -> names.get(i).equalsIgnoreCase(wanted))
            .boxed()
            .toList();
    List<Integer> exact = loose.stream().filter(i -> names.get(i).equals(wanted)).toList();
    return exact.isEmpty() ? loose : exact;
  }

  private static List<String> firstRow(String text, char separator) throws IOException {
    try {
      CsvRow row = new CsvScanner("", new StringReader(text), separator, 1).next();
      return row == null ? List.of() : row.cells();
    } catch (InvalidInputException wrongSeparator) {
      return List.of();
    }
  }
}
