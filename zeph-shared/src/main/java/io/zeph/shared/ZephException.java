package io.zeph.shared;

import org.jspecify.annotations.Nullable;

/** A failure with a message meant for people. Messages never hold a reading or a secret. */
public class ZephException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates a failure with no underlying cause. */
  public ZephException(String message) {
    super(message);
  }

  /** Creates a failure that another one caused. */
  public ZephException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
