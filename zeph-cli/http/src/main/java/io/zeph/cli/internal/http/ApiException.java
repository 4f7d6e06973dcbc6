package io.zeph.cli.internal.http;

import io.zeph.shared.ZephException;

/** A failed request, on either side of the connection. */
public final class ApiException extends ZephException {
  private static final long serialVersionUID = 1L;

  private final ErrorCode code;

  public ApiException(ErrorCode code, String message) {
    super(message);
    this.code = code;
  }

  public ErrorCode code() {
    return code;
  }
}
