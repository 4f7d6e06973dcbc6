package io.zeph.cli.internal.oidc;

import io.zeph.shared.ZephException;

/** Why a provider's token was not accepted. The message never quotes the token. */
public final class OidcException extends ZephException {
  private static final long serialVersionUID = 1L;

  /** Each has an error code of the same name in the APIs. */
  public enum Reason {
    INVALID_TOKEN,
    EXPIRED_TOKEN,
    UNKNOWN_KEY,
    PROVIDER_UNAVAILABLE
  }

  private final Reason reason;

  OidcException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  static OidcException invalid(String message) {
    return new OidcException(Reason.INVALID_TOKEN, message);
  }

  public Reason reason() {
    return reason;
  }
}
