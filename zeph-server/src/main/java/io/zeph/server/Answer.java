package io.zeph.server;

import java.util.List;

/**
 * What a statement returns: a message, a table of text, or both.
 *
 * @param message a sentence for people, or empty
 * @param columns the table's headings, or none
 * @param rows the table's rows, each with one cell for each heading
 */
public record Answer(String message, List<String> columns, List<List<String>> rows) {
  /** Keeps unmodifiable copies. */
  public Answer {
    columns = List.copyOf(columns);
    rows = rows.stream().map(List::copyOf).toList();
  }
}
