package io.zeph.cli.internal.terminal;

import java.io.IOException;

/** Nobody reads the results any more, as after {@code zeph ... | head}. Not a failure. */
public final class ClosedPipeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ClosedPipeException(IOException cause) {
    super(cause);
  }
}
