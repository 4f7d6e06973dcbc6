package io.zeph.producer.internal.chain;

import io.zeph.crypto.internal.Bytes;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a sensor must not forget, whatever its credentials.
 *
 * @param sensor its {@link SensorKeys#id}
 * @param replaced those of the sensors that the stream had before, whose counters are gone
 * @param counter that of its next header
 * @param previous the hash of its last header
 * @param signedUntilMillis it never signs an earlier tick
 * @param openFromMillis where the open batch starts
 * @param readings the open batch's, by rising tick
 */
public record SensorState(
    long sensor,
    List<Long> replaced,
    long counter,
    Bytes previous,
    long signedUntilMillis,
    long openFromMillis,
    List<SealedTick> readings) {

  /** One tick's values, encrypted under the sensor's key. */
  public record SealedTick(long tick, Bytes values) {}

  public SensorState {
    replaced = List.copyOf(replaced);
    readings = List.copyOf(readings);
  }

  /**
   * The state of a sensor that has signed nothing, and takes the place of the saved one, if any.
   */
  static SensorState first(long sensor, @Nullable SensorState saved, long openFromMillis) {
    List<Long> replaced =
        saved == null
            ? List.of()
            : Stream.concat(saved.replaced.stream(), Stream.of(saved.sensor)).toList();
    return new SensorState(sensor, replaced, 0, Bytes.EMPTY, 0, openFromMillis, List.of());
  }

  long lastTick() {
    return readings.isEmpty() ? -1 : readings.get(readings.size() - 1).tick();
  }

  SensorState with(SealedTick reading) {
    return withOnly(Stream.concat(readings.stream(), Stream.of(reading)).toList());
  }

  /** The same with an empty batch open at another time. */
  SensorState openAt(long millis) {
    return new SensorState(
        sensor, replaced, counter, previous, signedUntilMillis, millis, List.of());
  }

  SensorState afterSigning(Bytes hash, long untilMillis) {
    SensorState open = untilMillis > openFromMillis ? openAt(untilMillis) : this;
    return new SensorState(
        sensor, replaced, counter + 1, hash, untilMillis, open.openFromMillis, open.readings);
  }

  /** Leaves out the readings that an earlier state has, so that a journal holds each only once. */
  SensorState since(SensorState earlier) {
    return hasBatchOf(earlier)
        ? withOnly(readings.stream().filter(each -> each.tick() > earlier.lastTick()).toList())
        : this;
  }

  /** Undoes {@link #since}. The other state may be a checkpoint's, which is ahead of this one. */
  SensorState onTopOf(SensorState other) {
    return hasBatchOf(other)
        ? withOnly(Stream.concat(other.readings.stream(), since(other).readings.stream()).toList())
        : this;
  }

  private boolean hasBatchOf(SensorState other) {
    return sensor == other.sensor && openFromMillis == other.openFromMillis;
  }

  private SensorState withOnly(List<SealedTick> some) {
    return new SensorState(
        sensor, replaced, counter, previous, signedUntilMillis, openFromMillis, some);
  }
}
