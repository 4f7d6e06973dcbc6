package io.zeph.cli.internal.input.table;

import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Numbered lines with look-ahead. It never waits for more of a pipe than the line asked for. */
final class Lines {
  static final int MAX_LENGTH = 1 << 20;

  private final String file;
  private final Reader in;
  private final char[] buffer = new char[1 << 13];
  private final List<String> ahead = new ArrayList<>();
  private int position;
  private int limit;
  private boolean afterCarriageReturn;
  private long number = 1;

  Lines(String file, Reader in) {
    this.file = file;
    this.in = in;
  }

  /** The number of the next line, from 1. */
  long number() {
    return number;
  }

  /** The line that is so many after the next one, or null past the end. */
  @Nullable String peek(int distance) throws IOException {
    while (ahead.size() <= distance) {
      String line = read();
      if (line == null) {
        return null;
      }
      // A byte-order mark is left inside a file that was joined from several.
      ahead.add(line.startsWith("\ufeff") ? line.substring(1) : line);
    }
    return ahead.get(distance);
  }

  /** Passes over lines that have been peeked at. */
  void skip(int count) {
    ahead.subList(0, count).clear();
    number += count;
  }

  /** A line ends at LF, CRLF or CR. */
  private @Nullable String read() throws IOException {
    StringBuilder line = new StringBuilder();
    while (fill()) {
      if (afterCarriageReturn && buffer[position] == '\n') {
        position++;
      }
      afterCarriageReturn = false;
      int start = position;
      while (position < limit && buffer[position] != '\n' && buffer[position] != '\r') {
        position++;
      }
      if (line.append(buffer, start, position - start).length() > MAX_LENGTH) {
        throw new InvalidInputException(
            file, number + ahead.size(), "the line has over a million characters");
      }
      if (position < limit) {
        afterCarriageReturn = buffer[position++] == '\r';
        return line.toString();
      }
    }
    return line.isEmpty() ? null : line.toString();
  }

  private boolean fill() throws IOException {
    if (position == limit) {
      position = 0;
      limit = in.read(buffer);
    }
    return limit > 0;
  }
}
