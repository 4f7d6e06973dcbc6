package io.zeph.cli.internal.input;

import io.zeph.shared.InvalidInputException;
import java.util.ArrayList;
import java.util.List;

/** Stops at the first invalid row, or counts them all and remembers the first few. */
public final class InvalidRows {
  private static final int EXAMPLES = 10;

  private final boolean skip;
  private final List<String> examples = new ArrayList<>();
  private long count;

  public InvalidRows(boolean skip) {
    this.skip = skip;
  }

  void add(String file, long line, String cause) {
    if (!skip) {
      throw new InvalidInputException(file, line, cause + " (--skip-invalid skips such rows)");
    }
    if (count++ < EXAMPLES) {
      examples.add(file + ":" + line + ": " + cause);
    }
  }

  public long count() {
    return count;
  }

  /** The first few, each as {@code file:line: cause}. */
  public List<String> examples() {
    return List.copyOf(examples);
  }
}
