package io.zeph.crypto.internal.identity;

/** A certificate was refused. The message says why, and quotes no text from it. */
public final class UntrustedException extends Exception {
  private static final long serialVersionUID = 1;

  public UntrustedException(String message) {
    super(message);
  }
}
