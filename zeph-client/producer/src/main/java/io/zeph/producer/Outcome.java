package io.zeph.producer;

/** What became of a reading whose values were valid. */
public enum Outcome {
  /** It is part of the open tick. */
  ACCEPTED("the reading was accepted"),
  /** It is part of the open tick, with a value moved to the nearer bound as the schema asks. */
  CLAMPED("the reading was accepted with a value clamped to its bounds"),
  /** Refused: the tick has as many readings as the schema allows. */
  TICK_FULL("the reading's tick already has the schema's maxEventsPerTick readings"),
  /** Refused: the outbox is full or its disk fails. The reading may be offered again. */
  OUTBOX_FULL("the outbox is full or cannot be written"),
  /** Refused: the credentials do not cover the time. Often the device's clock is not yet set. */
  OUTSIDE_CREDENTIALS(
      "the reading's time is outside the credentials' validity; is the clock right?"),
  /**
   * Refused, in event time only: a later time has closed the reading's tick, or readings up to its
   * time were saved before a crash.
   */
  LATE(
      "the reading's tick is closed already, or its time was saved before a crash; readings must"
          + " come in order of time"),
  /** Refused, in event time only: the time is over five minutes ahead of the clock. */
  FUTURE("the reading's time is in the future");

  private final String description;

  Outcome(String description) {
    this.description = description;
  }

  /** Whether the reading counts. */
  public boolean isAccepted() {
    return this == ACCEPTED || this == CLAMPED;
  }

  /** The outcome in words, for people. */
  public String description() {
    return description;
  }
}
