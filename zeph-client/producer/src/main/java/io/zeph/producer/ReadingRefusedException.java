package io.zeph.producer;

import io.zeph.shared.ZephException;
import org.jspecify.annotations.Nullable;

/** A producer could not take a reading whose values were valid. Nothing of it was kept. */
public final class ReadingRefusedException extends ZephException {
  private static final long serialVersionUID = 1L;

  private final Outcome outcome;

  ReadingRefusedException(Outcome outcome, @Nullable ZephException cause) {
    super(outcome.description() + (cause == null ? "" : ": " + cause.getMessage()), cause);
    this.outcome = outcome;
  }

  /** Why the reading was refused. */
  public Outcome outcome() {
    return outcome;
  }
}
