package io.zeph.cli.internal.http;

import io.zeph.shared.UnavailableException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Why a request failed. Clients may rely on the codes and their statuses. */
public enum ErrorCode {
  MALFORMED_REQUEST(400),
  INVALID_INPUT(400),
  UNTRUSTED_DEVICE(400),
  UNAUTHENTICATED(401),
  INVALID_TOKEN(401),
  EXPIRED_TOKEN(401),
  UNKNOWN_KEY(401),
  FORBIDDEN(403),
  NOT_FOUND(404),
  METHOD_NOT_ALLOWED(405),
  CONFLICT(409),
  REQUEST_TOO_LARGE(413),
  BATCH_TOO_LARGE(413),
  POLICY_REFUSED(422),
  INTERNAL_ERROR(500),
  PROVIDER_UNAVAILABLE(503),
  ISSUER_UNAVAILABLE(503),
  UNAVAILABLE(503),
  STANDBY(503),
  LEDGER_UNAVAILABLE(503),
  KEY_STORE_UNAVAILABLE(503);

  private final int status;

  ErrorCode(int status) {
    this.status = status;
  }

  public int status() {
    return status;
  }

  public String code() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The code for an outage, or the general one if its kind is not known. */
  public static ErrorCode of(UnavailableException.@Nullable Reason outage) {
    return outage == null ? UNAVAILABLE : valueOf(outage.name());
  }

  /** The code for a status that Jetty or Javalin chose. */
  static ErrorCode forStatus(int status) {
    return switch (status) {
      case 404 -> NOT_FOUND;
      case 405 -> METHOD_NOT_ALLOWED;
      case 413, 414, 431 -> REQUEST_TOO_LARGE;
      case 503 -> UNAVAILABLE;
      case 500 -> INTERNAL_ERROR;
      default -> MALFORMED_REQUEST;
    };
  }
}
