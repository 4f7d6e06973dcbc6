package io.zeph.shared;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A controller or trustee cannot work now, but will without a restart. A change that ends so may
 * have been stored, as a whole, and is then published later.
 */
public final class UnavailableException extends ZephException {
  private static final long serialVersionUID = 1L;

  /** What it waits for. */
  public enum Reason {
    /** Another process holds the ledger. */
    STANDBY,
    /** The ledger's database does not answer. */
    LEDGER_UNAVAILABLE,
    /** The key store is sealed, does not answer, or refuses the login. */
    KEY_STORE_UNAVAILABLE;

    /** The stable code that the HTTP APIs give. */
    public String code() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Reason reason;

  /** Reports what is out of reach. */
  public UnavailableException(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** What it waits for. */
  public Reason reason() {
    return reason;
  }
}
