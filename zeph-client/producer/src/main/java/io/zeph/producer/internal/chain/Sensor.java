package io.zeph.producer.internal.chain;

import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.SealedBatch;
import io.zeph.shared.internal.message.SensorBatch;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.proved.BatchCipher;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SensorTerms;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects a stream's readings into batches, and signs each once it has ended. Signed time only
 * moves forward, whatever the clock does. Read inside the sink, {@link #state} is the state just
 * after that batch.
 */
final class Sensor {
  private final SensorKeys keys;
  private final Credentials credentials;
  private final ClockLimits limits;
  private final SensorReadings readings;
  private final BatchCipher cipher;
  private final MacKey ingestKey;
  private final long tickMillis;
  private final int batchTicks;
  private final long batchMillis;

  /** How far back downtime is signed as batches without readings. */
  private final long fillMillis;

  private SensorState state;

  Sensor(
      Schema schema,
      Credentials credentials,
      ClockLimits limits,
      SensorKeys keys,
      @Nullable SensorState saved,
      long tick) {
    StreamAuth auth =
        StreamAuth.create(credentials.master(), credentials.stream(), credentials.epoch());
    this.keys = keys;
    this.credentials = credentials;
    this.limits = limits;
    this.readings = new SensorReadings(schema, keys);
    this.cipher = new BatchCipher(auth);
    this.ingestKey = MacKey.of(auth.ingestKey());
    this.tickMillis = schema.tickMillis();
    this.batchTicks = schema.sensor().batchTicks();
    this.batchMillis = batchTicks * tickMillis;
    // One batch that is lacking would cost the whole window, even if its function prices downtime.
    long longestWindow =
        schema.functions().stream()
            .flatMap(function -> schema.windowsOf(function).stream())
            .mapToLong(window -> schema.sensor().batchesIn(window, tickMillis))
            .max()
            .orElseThrow();
    this.fillMillis =
        batchMillis
            * Math.min(
                SensorTerms.MAX_BATCHES, Math.max(longestWindow, limits.gapMillis() / batchMillis));
    this.state =
        saved != null && saved.sensor() == keys.id()
            ? saved
            : SensorState.first(keys.id(), saved, startOf(tick));
    if (state.openFromMillis() % batchMillis != 0) {
      state = state.openAt(borderFrom(state.openFromMillis()));
    }
  }

  SensorState state() {
    return state;
  }

  /**
   * Takes a reading of the tick that it has moved to, unless it has had that tick or a later one.
   */
  void add(long tick, EncodedReading reading) {
    if (startOf(tick) == state.openFromMillis() && tick > state.lastTick()) {
      state = state.with(readings.seal(tick, reading));
    }
  }

  /** Signs whatever is due once this tick is the open one. */
  void moveTo(long tick, Consumer<byte[]> sink) {
    long start = startOf(tick);
    long open = state.openFromMillis();
    if (start > open) {
      signEmpty(state.counter() == 0 ? open : borderFrom(state.signedUntilMillis()), open, sink);
      sign(open, state.readings(), sink);
      // A long leap may be a wrong clock, and a signature cannot be taken back. So its batches wait
      // until the new one ends.
      if (limits.trustsTimes() || start - open - batchMillis <= limits.gapMillis()) {
        signEmpty(open + batchMillis, start, sink);
      }
    }
    long next = Math.max(start, borderFrom(state.signedUntilMillis()));
    if (next != state.openFromMillis()) {
      state = state.openAt(next);
    }
  }

  private void signEmpty(long from, long until, Consumer<byte[]> sink) {
    for (long start = Math.max(from, until - fillMillis); start < until; start += batchMillis) {
      sign(start, List.of(), sink);
    }
  }

  private void sign(long from, List<SensorState.SealedTick> ticks, Consumer<byte[]> sink) {
    long fromTick = from / tickMillis;
    long until = from + batchMillis;
    // The server would refuse such a batch.
    if (fromTick < credentials.fromTick()
        || Instant.ofEpochMilli(until).isAfter(keys.certificate().notAfter())) {
      return;
    }
    long[][] values = new long[readings.parts()][batchTicks];
    SensorHeader terms =
        new SensorHeader(
            credentials.deployment(),
            keys.keys().publicKeys().id(),
            credentials.stream(),
            state.counter(),
            fromTick,
            batchTicks,
            readings.open(ticks, fromTick, values),
            state.previous());
    SealedBatch batch = cipher.seal(terms, values, keys.keys());
    Arrays.stream(values).forEach(each -> Arrays.fill(each, 0));
    state = state.afterSigning(batch.signed().hash(), until);
    sink.accept(
        SensorBatch.FORMAT.encodeTagged(
            new SensorBatch(
                credentials.stream(), credentials.epoch(), keys.certificate().certificate(), batch),
            ingestKey::hmac));
  }

  private long startOf(long tick) {
    return (tick - tick % batchTicks) * tickMillis;
  }

  private long borderFrom(long millis) {
    return millis + Math.floorMod(-millis, batchMillis);
  }
}
