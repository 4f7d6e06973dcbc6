package io.zeph.party.internal.journal;

import io.zeph.shared.ZephException;

/** Another copy of the ledger has committed, so this one's view of what is spent is stale. */
public final class SupersededException extends ZephException {
  private static final long serialVersionUID = 1L;

  SupersededException(String message) {
    super(message);
  }
}
