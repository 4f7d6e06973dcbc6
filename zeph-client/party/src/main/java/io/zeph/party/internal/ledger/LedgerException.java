package io.zeph.party.internal.ledger;

import io.zeph.shared.ZephException;
import org.jspecify.annotations.Nullable;

/** The ledger cannot be read or written. Nothing of the failed transaction is sent. */
public final class LedgerException extends ZephException {
  private static final long serialVersionUID = 1L;

  public LedgerException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
