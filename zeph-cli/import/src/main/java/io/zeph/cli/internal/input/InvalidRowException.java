package io.zeph.cli.internal.input;

import io.zeph.shared.InvalidInputException;

/** Says what is wrong with a row, without its readings. Whoever catches it knows the line. */
final class InvalidRowException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  InvalidRowException(String cause) {
    super(cause, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }

  InvalidRowException(InvalidInputException cause) {
    this(String.valueOf(cause.getMessage()));
  }

  String reason() {
    return String.valueOf(getMessage());
  }
}
