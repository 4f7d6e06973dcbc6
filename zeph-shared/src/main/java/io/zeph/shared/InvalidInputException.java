package io.zeph.shared;

/** A schema, policy, query, setting or reading is wrong. The message names place and cause. */
public final class InvalidInputException extends ZephException {
  private static final long serialVersionUID = 1L;

  /** Reports input that has no place in a file. */
  public InvalidInputException(String message) {
    super(message);
  }

  /** Reports a fault on a line of a file, counted from 1. */
  public InvalidInputException(String source, long line, String message) {
    super(source + ":" + line + ": " + message);
  }

  /** Reports a fault at a line and column of a file, both counted from 1. */
  public InvalidInputException(String source, long line, int column, String message) {
    super(source + ":" + line + ":" + column + ": " + message);
  }
}
