package io.zeph.cli.internal.input.table;

import io.zeph.shared.InvalidInputException;

/** Says what is wrong with a row, without its readings. Whoever catches it knows the line. */
public final class InvalidRowException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean hasAdvice;

  private InvalidRowException(String cause, boolean hasAdvice) {
    super(cause, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.hasAdvice = hasAdvice;
  }

  /** A fault that no option mends, so that the row can only be corrected or skipped. */
  public static InvalidRowException of(String cause) {
    return new InvalidRowException(cause, /* hasAdvice= */ false);
  }

  public static InvalidRowException of(InvalidInputException cause) {
    return of(String.valueOf(cause.getMessage()));
  }

  /** A fault whose message names a better way out than skipping the row. */
  public static InvalidRowException withAdvice(String causeAndAdvice) {
    return new InvalidRowException(causeAndAdvice, /* hasAdvice= */ true);
  }

  public boolean hasAdvice() {
    return hasAdvice;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
