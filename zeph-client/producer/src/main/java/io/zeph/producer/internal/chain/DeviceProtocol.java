package io.zeph.producer.internal.chain;

import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.schema.Schema;
import java.security.SecureRandom;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a protocol asks of a device beside the records that every device sends. {@link Chain} tells
 * it of each step, and by default it does nothing.
 */
interface DeviceProtocol {
  DeviceProtocol RECORDS_ONLY = new DeviceProtocol() {};

  /** The one place where the producer chooses between protocols. */
  static DeviceProtocol of(Schema schema, Credentials credentials, SecureRandom random) {
    return switch (credentials.protocol()) {
      case PAIRWISE, TRUSTEES, PROVED -> RECORDS_ONLY;
      case TWO_SERVER ->
          new TwoServerReporter(
              schema, credentials, Objects.requireNonNull(credentials.reporting()), random);
    };
  }

  /** What must be saved with the chain's state, if anything. */
  default @Nullable ReportState state() {
    return null;
  }

  /** After a restart, takes back its {@link #state}. */
  default void resume(ReportState saved, ClockLimits limits) {}

  /** After {@link #resume}: so many readings of the open tick were on disk, and in no record. */
  default void restore(long tick, int events) {}

  /** Takes the time that the chain is about to move to. */
  default void beforeMove(long openTick, long timeMillis) {}

  /** Sends whatever is due once this tick is the open one. */
  default void moveTo(long tick, Consumer<byte[]> sink) {}

  /**
   * Takes the plain vector of a record in which the stream took part. Call {@link #moveTo} its tick
   * first.
   */
  default void add(long tick, long[] vector, int events) {}

  /** Erases the plain values that it holds. */
  default void erase() {}
}
