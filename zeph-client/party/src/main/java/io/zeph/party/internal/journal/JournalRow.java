package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.LedgerTable;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row as a commit left it.
 *
 * @param gone whether the commit deleted it
 */
record JournalRow(String table, boolean gone, List<Cell> cells) {
  /** A value of one of SQLite's types. */
  sealed interface Cell permits Absent, Whole, Real, Text, Blob {
    static Cell of(@Nullable Object value) {
      if (value == null) {
        return new Absent();
      } else if (value instanceof byte[] bytes) {
        return new Blob(Bytes.wrap(bytes));
      } else if (value instanceof String text) {
        return new Text(text);
      } else if (value instanceof Double real) {
        return new Real(Double.doubleToRawLongBits(real));
      }
      return new Whole(((Number) value).longValue());
    }

    /** What a statement takes for it. */
    @Nullable Object value();
  }

  record Absent() implements Cell {
    @Override
    public @Nullable Object value() {
      return null;
    }
  }

  record Whole(long number) implements Cell {
    @Override
    public Object value() {
      return number;
    }
  }

  record Real(long bits) implements Cell {
    @Override
    public Object value() {
      return Double.longBitsToDouble(bits);
    }
  }

  record Text(String text) implements Cell {
    @Override
    public Object value() {
      return text;
    }
  }

  record Blob(Bytes bytes) implements Cell {
    @Override
    public Object value() {
      return bytes;
    }
  }

  /** Rows that are encrypted or hashed together. */
  record Batch(List<JournalRow> rows) {
    static final Format<Batch> FORMAT = Format.of(FormatId.JOURNAL_ROWS, Batch.class);
  }

  /** Reads a table's columns from a result, in which they start at {@code first}. */
  static JournalRow read(LedgerTable table, boolean gone, ResultSet result, int first)
      throws SQLException {
    List<Cell> cells = new ArrayList<>(table.columns().size());
    for (int i = 0; i < table.columns().size(); i++) {
      cells.add(Cell.of(result.getObject(first + i)));
    }
    return new JournalRow(table.name(), gone, cells);
  }

  List<Cell> keyIn(LedgerTable layout) {
    return layout.key().stream().map(cells::get).toList();
  }
}
