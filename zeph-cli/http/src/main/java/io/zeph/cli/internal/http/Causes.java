package io.zeph.cli.internal.http;

/** Finds the useful part of a library's exception. */
public final class Causes {
  private Causes() {}

  /** The last message in the chain of causes, or the last cause's type if none has one. */
  public static String innermost(Throwable failure) {
    String message = null;
    Throwable last = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      message = cause.getMessage() == null ? message : cause.getMessage();
      last = cause;
    }
    return message == null ? last.getClass().getSimpleName() : message;
  }
}
