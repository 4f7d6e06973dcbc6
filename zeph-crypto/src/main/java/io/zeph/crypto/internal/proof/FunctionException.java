package io.zeph.crypto.internal.proof;

/**
 * A fault in a function or in what it is given. The message has no place in it, and never a
 * reading.
 */
public final class FunctionException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int line;
  private final int column;

  /** The native library calls this. */
  FunctionException(String message, int line, int column) {
    super(message);
    this.line = line;
    this.column = column;
  }

  /** From 1 in the source, or 0 if the fault has no place. */
  public int line() {
    return line;
  }

  /** From 1 in its line, or 0 if the fault has no place. */
  public int column() {
    return column;
  }
}
