package io.zeph.shared.internal.wire;

import io.zeph.shared.ZephException;

/** Bytes are not a value of the expected format. The message never quotes them. */
public final class MalformedException extends ZephException {
  private static final long serialVersionUID = 1L;

  public MalformedException(String message) {
    super(message);
  }
}
