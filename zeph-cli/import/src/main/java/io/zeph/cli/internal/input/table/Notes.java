package io.zeph.cli.internal.input.table;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells the text around a table's rows from readings: titles, units, footers and totals. */
final class Notes {
  private static final int MAX_LENGTH = 2_000;
  private static final Pattern PROSE =
      Pattern.compile("(?s)[-=*_+]{3}.*|\\(.*\\)|\\p{L}.*[\\h:].*");
  private static final Pattern NEXT_CELL_IS_NUMBER = Pattern.compile("[,;\t|]\\h*[-\\d]");
  private static final Pattern BETWEEN_CELLS =
      Pattern.compile("[\"" + HeaderSearch.SEPARATORS + "]");

  /** Exports that were joined repeat their titles. */
  private final Set<String> titleLabels = new HashSet<>();

  /** Takes a line above the first header, and returns whether it looks like a reading. */
  boolean addTitle(String line) {
    List<String> cells =
        BETWEEN_CELLS
            .splitAsStream(line)
            .map(CellText::tidy)
            .filter(cell -> !cell.isEmpty())
            .toList();
    if (!cells.isEmpty() && cells.get(0).length() <= MAX_LENGTH) {
      titleLabels.add(cells.get(0));
    }
    return cells.stream().filter(CellText::isData).count() > 1;
  }

  /**
   * Whether a row that is not blank is a note.
   *
   * @param time the row's cell in the time column
   * @param atTop whether its table has had no reading yet
   * @param afterBreak whether a blank line, a comment or a note came after the last reading
   */
  boolean isNote(
      List<String> cells, Header header, String time, boolean atTop, boolean afterBreak) {
    int width = header.names().size();
    String first = cells.get(0);
    boolean heading =
        afterBreak && cells.size() == 1 && first.chars().allMatch(Character::isLetter);
    if (width > 1 && CellText.areBlankFrom(1, cells) && (heading || isProse(first))) {
      return true;
    }
    // A label and its value, such as "Exported,2024-05-01". A reading with an id has three cells.
    boolean labelled =
        cells.size() == 2 && width > 2 && !first.isEmpty() && !CellText.isData(first);
    if (labelled && (afterBreak || titleLabels.contains(first))) {
      return true;
    }
    if (CellText.isData(time)) {
      return false;
    }
    String label = cells.stream().filter(cell -> !cell.isEmpty()).findFirst().orElseThrow();
    return (atTop && cells.stream().noneMatch(CellText::isData))
        || (CellText.isTotalLabel(label) && (time.isEmpty() || time.equals(label)));
  }

  /** Neither a lone id, nor a lone time, nor a whole row under another separator. */
  private static boolean isProse(String cell) {
    return cell.length() <= MAX_LENGTH
        && PROSE.matcher(cell).matches()
        && !NEXT_CELL_IS_NUMBER.matcher(cell).find();
  }
}
