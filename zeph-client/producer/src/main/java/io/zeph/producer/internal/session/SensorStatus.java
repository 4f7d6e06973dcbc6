package io.zeph.producer.internal.session;

import io.zeph.producer.internal.chain.SensorKeys;
import io.zeph.producer.internal.chain.SensorState;
import io.zeph.producer.internal.outbox.Outbox;
import io.zeph.shared.ZephException;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Whether an open stream signs batches, and why not.
 *
 * @param keys null unless it signs
 * @param saved what its last sensor has left in the state directory
 * @param stopped why it signs none although it should
 */
record SensorStatus(
    @Nullable SensorKeys keys, @Nullable SensorState saved, @Nullable String stopped) {
  static SensorStatus of(
      @Nullable SensorKeys given,
      @Nullable SensorState saved,
      Outbox outbox,
      GroupSettings settings) {
    if (given == null) {
      return new SensorStatus(
          null,
          saved,
          saved == null ? null : "it was opened without the sensor that it had before");
    }
    if (outbox.wasCopied(given.id())) {
      return new SensorStatus(
          null,
          saved,
          "its state directory %s is a copy, and two headers for one counter would void its bills; give it a new sensor key"
              .formatted(settings.stateDirectory()));
    }
    return new SensorStatus(given, saved, null);
  }

  /** Whether the sensor's counter starts at 0, which is right only for a key that is new. */
  boolean startsAnew() {
    return keys != null && (saved == null || saved.sensor() != keys.id());
  }

  Optional<ZephException> failure(String stream, Instant now) {
    String cause =
        keys != null && now.isAfter(keys.certificate().notAfter())
            ? "its sensor's certificate expired at " + keys.certificate().notAfter()
            : stopped;
    return Optional.ofNullable(cause)
        .map(
            why ->
                new ZephException(
                    "stream %s signs no batches for proved functions, since %s"
                        .formatted(stream, why)));
  }
}
