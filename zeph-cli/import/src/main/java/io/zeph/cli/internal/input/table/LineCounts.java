package io.zeph.cli.internal.input.table;

/** What a pass over a file met besides plain rows, so that the user can be told. */
public final class LineCounts {
  /** A number of lines, and the first of them. */
  public static final class Count {
    private long lines;
    private long first;

    public void add(long line) {
      first = lines++ == 0 ? line : Math.min(first, line);
    }

    public long lines() {
      return lines;
    }

    public long first() {
      return first;
    }
  }

  private final Count notes = new Count();
  private final Count hashRows = new Count();
  private final Count quotedRows = new Count();

  /** Footers, rows of units or totals, and the titles and comments that look like readings. */
  public Count notes() {
    return notes;
  }

  /** Rows that start with # and were read all the same, since they have a time and every cell. */
  public Count hashRows() {
    return hashRows;
  }

  /** Rows with a quoted cell that goes on over lines which look like rows themselves. */
  public Count quotedRows() {
    return quotedRows;
  }
}
