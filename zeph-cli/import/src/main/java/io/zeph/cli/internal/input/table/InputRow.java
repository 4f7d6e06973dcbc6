package io.zeph.cli.internal.input.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tidied cells of a row that starts on {@code line}. A JSON null is an empty cell.
 *
 * @param fault why the row cannot be taken apart, if it cannot; it then has no cells
 */
public record InputRow(long line, Header header, List<String> cells, @Nullable String fault) {
  static InputRow broken(long line, Header header, String fault) {
    return new InputRow(line, header, List.of(), fault);
  }

  /** Throws {@link InvalidRowException} if the row is too short or the cell cannot be decoded. */
  public String cell(int column) {
    requireCell(column);
    String cell = cells.get(column);
    if (CellText.isGarbled(cell)) {
      throw InvalidRowException.withAdvice(header.file().wrongEncoding());
    }
    return cell;
  }

  /** Throws {@link InvalidRowException} if the row ends before this column. */
  public void requireCell(int column) {
    if (column >= cells.size()) {
      throw InvalidRowException.of("the row ends after " + cells.size() + " of the header's cells");
    }
  }

  /** For a first look at a column, which leaves faults for later. */
  public String cellOrEmpty(int column) {
    return column >= 0 && column < cells.size() ? cells.get(column) : "";
  }

  /** Throws {@link InvalidRowException} if the row has a fault. */
  public void requireWhole() {
    if (fault != null) {
      throw InvalidRowException.of(fault);
    }
  }
}
