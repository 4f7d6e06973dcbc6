package io.zeph.producer.internal.chain;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.schema.Schema;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One stream's producer as a state machine, without I/O, clock or threads.
 *
 * <pre>
 * add      advances, then adds a reading to the open tick; in per-event mode, flushes
 * advance  closes the open tick if the time is past it, and cuts the gap behind it
 * skipTo   the same after downtime, which is a gap even with `idle: present`
 * flush    cuts a record inside the open tick
 * save     seals the open tick for the device's own disk; `restore` takes it back
 * </pre>
 *
 * <p>Records go to the sink in order, encoded and tagged. The caller makes {@link #state} durable
 * before they leave the device; read inside the sink, it is the state just after that record.
 *
 * <p>A two-server device's report goes to the sink too, behind the last record of its round, and so
 * does a sensor's batch.
 *
 * <p>The open tick never goes back: an earlier time counts as part of it. Only a time beyond the
 * {@link ClockLimits} ends the chain, and starts a new one there. Not thread-safe.
 */
public final class Chain implements AutoCloseable {
  /** What became of a reading. */
  public enum Result {
    ADDED,
    /** The tick has its {@code maxEventsPerTick} readings already. */
    TICK_FULL,
    /** The time is before the credentials' first tick, or beyond the key tree. */
    OUTSIDE_EPOCH
  }

  private static final long LAST_TICK = (1L << Node.TICK_BITS) - 2;

  private static final long NEVER = Long.MIN_VALUE;

  private final Schema schema;
  private final Credentials credentials;
  private final ClockLimits limits;
  private final ReadingEncoder encoder;
  private final GapCuts cuts;
  private final RawPayloads raw;
  private final RecordEncryptor encryptor;
  private final DeviceProtocol protocol;
  private final long[] sums;

  // The open tick. The last record ends before it while a gap waits for its next border.
  private long tick;
  private int recordedEvents;
  private int pendingEvents;
  private long latestReadingMillis = NEVER;

  private long savedTick = NEVER;
  private boolean unsaved;
  private boolean restored;
  private long restoredUntilMillis = NEVER;

  private @Nullable Sensor sensor;
  private @Nullable SensorState absentSensor;

  private Chain(
      Schema schema, Credentials credentials, ClockLimits limits, SecureRandom random, long tick) {
    this.schema = schema;
    this.credentials = credentials;
    this.limits = limits;
    this.encoder = new ReadingEncoder(schema);
    this.cuts = new GapCuts(schema, limits.gapMillis());
    this.raw = new RawPayloads(schema, credentials);
    this.sums = new long[schema.width()];
    this.protocol = DeviceProtocol.of(schema, credentials, random);
    this.tick = Math.max(tick, credentials.fromTick());
    this.encryptor = new RecordEncryptor(schema, credentials, random, this.tick);
  }

  /** Starts a new chain at a tick, or at the credentials' first tick if that is later. */
  public static Chain start(
      Schema schema, Credentials credentials, ClockLimits limits, SecureRandom random, long tick) {
    return new Chain(schema, credentials, limits, random, tick);
  }

  /**
   * Continues from a saved state; call {@link #skipTo} next. The state of other credentials cannot
   * be continued, so a new chain then starts at {@code otherwiseTick}.
   */
  public static Chain resume(
      Schema schema,
      Credentials credentials,
      ClockLimits limits,
      SecureRandom random,
      ChainState state,
      long otherwiseTick) {
    Chain chain = new Chain(schema, credentials, limits, random, otherwiseTick);
    if (state.keyId() == chain.encryptor.keyId()) {
      chain.encryptor.resume(state);
      chain.tick = state.tip().tick();
      chain.recordedEvents = state.events();
      if (state.reports() != null) {
        chain.protocol.resume(state.reports(), limits);
      }
    }
    return chain;
  }

  /**
   * Has it sign batches too. Call it before anything moves the chain.
   *
   * @param keys null if the device has no sensor now. What one has saved is then kept for its
   *     return.
   */
  public Chain withSensor(@Nullable SensorKeys keys, @Nullable SensorState saved) {
    sensor = keys == null ? null : new Sensor(schema, credentials, limits, keys, saved, tick);
    absentSensor = keys == null ? saved : null;
    return this;
  }

  /** Where a chain without a past starts: at the last border that a window can have. */
  public static long firstTick(Schema schema, long timeMillis) {
    long tick = Math.min(LAST_TICK, Math.max(0, timeMillis / schema.tickMillis()));
    return new GapCuts(schema, 0).borderAtOrBefore(tick);
  }

  /** Allocates nothing unless it cuts a record or has a sensor. The reading is not kept. */
  public Result add(EncodedReading reading, long timeMillis, Consumer<byte[]> sink) {
    if (!moveTo(timeMillis, schema.idlePresent(), sink)) {
      return Result.OUTSIDE_EPOCH;
    }
    if (recordedEvents + pendingEvents >= schema.maxEventsPerTick()) {
      return Result.TICK_FULL;
    }
    // The vector must be empty for a gap, so the gap ends before the first reading.
    endGap(sink);
    encoder.add(reading, sums);
    if (sensor != null) {
      sensor.add(tick, reading);
    }
    raw.add(Math.max(timeMillis, tickStartMillis()), reading);
    pendingEvents++;
    latestReadingMillis = Math.max(latestReadingMillis, timeMillis);
    unsaved = true;
    if (credentials.perEvent() || raw.isFull()) {
      flush(sink);
    }
    return Result.ADDED;
  }

  /** Closes every tick that ends by this time, as a producer that was running. */
  public void advance(long timeMillis, Consumer<byte[]> sink) {
    moveTo(timeMillis, schema.idlePresent(), sink);
  }

  /** Closes every tick that ends by this time, as a producer that was not running. */
  public void skipTo(long timeMillis, Consumer<byte[]> sink) {
    moveTo(timeMillis, false, sink);
  }

  /**
   * Puts the open tick's readings so far into a record. With {@code idle: present} it sends one
   * even without readings, since its absence would show that there were none.
   */
  public void flush(Consumer<byte[]> sink) {
    if (pendingEvents > 0 || schema.idlePresent()) {
      endGap(sink);
      recordedEvents += pendingEvents;
      emit(tick, true, false, sink);
    }
  }

  /**
   * Seals the open tick's readings for {@link #restore}, or returns null if the last record or save
   * has them all. They go with the {@link #state} after this call. A record would show the server
   * when there are readings.
   */
  public @Nullable Bytes save(Consumer<byte[]> sink) {
    // With idle: present, an empty tick is saved too. Otherwise the records after a crash would
    // show the server whether it had readings.
    boolean begun = schema.idlePresent() && savedTick != tick && !encryptor.tip().node().inner();
    if (!unsaved && !begun) {
      return null;
    }
    endGap(sink);
    unsaved = false;
    savedTick = tick;
    ByteBuffer plain =
        ByteBuffer.allocate(
            Nonce.LENGTH + Integer.BYTES + (1 + sums.length) * Long.BYTES + raw.savedLength());
    plain
        .put(encryptor.tip().node().nonce().toArray())
        .putInt(pendingEvents)
        .putLong(latestReadingMillis);
    for (long sum : sums) {
      plain.putLong(sum);
    }
    raw.save(plain);
    Bytes sealed = encryptor.openTickBox().seal(plain.array());
    Arrays.fill(plain.array(), (byte) 0);
    return sealed;
  }

  /** Takes back what was saved with the state from which this chain has just resumed. */
  public void restore(Bytes sealed) {
    byte[] tip = encryptor.tip().node().nonce().toArray();
    ByteBuffer plain =
        encryptor
            .openTickBox()
            .open(sealed)
            .filter(bytes -> Arrays.equals(bytes, 0, tip.length, tip, 0, tip.length))
            .map(bytes -> ByteBuffer.wrap(bytes).position(tip.length))
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "the saved tick of stream " + credentials.stream() + " is damaged"));
    pendingEvents = plain.getInt();
    latestReadingMillis = plain.getLong();
    Arrays.setAll(sums, i -> plain.getLong());
    raw.restore(plain, pendingEvents);
    Arrays.fill(plain.array(), (byte) 0);
    restored = true;
    restoredUntilMillis = pendingEvents > 0 ? latestReadingMillis : NEVER;
    protocol.restore(tick, pendingEvents);
  }

  /** Whether readings up to this time were restored, so that one at this time may be a repeat. */
  public boolean hasRestored(long timeMillis) {
    return timeMillis <= restoredUntilMillis;
  }

  /** The state as of the last record. Readings that are in no record yet are not part of it. */
  public ChainState state() {
    Mark tip = encryptor.tip();
    return new ChainState(
        credentials.epoch(),
        encryptor.keyId(),
        encryptor.chain(),
        tip.node(),
        tip.live(),
        recordedEvents,
        protocol.state(),
        sensor == null ? absentSensor : sensor.state());
  }

  public long openTick() {
    return tick;
  }

  public long tickStartMillis() {
    return tick * schema.tickMillis();
  }

  /** Whether some reading is in no record yet. */
  public boolean hasPendingReadings() {
    return pendingEvents > 0;
  }

  /** Erases the keys, and any readings that were not flushed. */
  @Override
  public void close() {
    encryptor.close();
    Arrays.fill(sums, 0);
    protocol.erase();
  }

  /** Returns false, and changes nothing, for a time that the epoch does not have. */
  private boolean moveTo(long timeMillis, boolean present, Consumer<byte[]> sink) {
    protocol.beforeMove(tick, timeMillis);
    // A crash can come between a round's last record and its report.
    protocol.moveTo(tick, sink);
    long elapsed = timeMillis - tickStartMillis();
    if (elapsed >= 0 && elapsed < schema.tickMillis()) {
      // The same goes for a sensor's batch.
      moveSensor(sink);
      return true;
    }
    long target = Math.floorDiv(timeMillis, schema.tickMillis());
    if (target < credentials.fromTick() || target > LAST_TICK) {
      return false;
    }
    if (-elapsed > limits.backMillis() || elapsed - schema.tickMillis() > limits.forwardMillis()) {
      closeIfUsed(sink);
      tick = Math.max(credentials.fromTick(), cuts.borderAtOrBefore(target));
      encryptor.begin(tick);
      skip(target, sink);
    } else if (target > tick) {
      if (present && tick >= cuts.horizon(target) - 1) {
        while (tick < target) {
          closeTick(sink);
        }
      } else {
        closeIfUsed(sink);
        skip(target, sink);
      }
    }
    protocol.moveTo(tick, sink);
    moveSensor(sink);
    return true;
  }

  /** Not while a reading waits for its record, since a new entry voids the saved open tick. */
  private void moveSensor(Consumer<byte[]> sink) {
    if (sensor != null && pendingEvents == 0) {
      sensor.moveTo(tick, sink);
    }
  }

  private void closeIfUsed(Consumer<byte[]> sink) {
    if (pendingEvents > 0 || restored || encryptor.tip().node().inner()) {
      closeTick(sink);
    }
  }

  private void closeTick(Consumer<byte[]> sink) {
    endGap(sink);
    recordedEvents = 0;
    emit(++tick, false, true, sink);
  }

  private void skip(long target, Consumer<byte[]> sink) {
    long gapStart = tipTick();
    for (long cut; (cut = cuts.next(gapStart, tipTick(), target)) <= target; ) {
      tick = cut;
      emit(cut, false, false, sink);
    }
    tick = target;
  }

  private void endGap(Consumer<byte[]> sink) {
    if (tipTick() < tick) {
      emit(tick, false, false, sink);
    }
  }

  private void emit(long headTick, boolean inner, boolean tookPart, Consumer<byte[]> sink) {
    if (inner || tookPart) {
      protocol.add(tipTick(), sums, pendingEvents);
    }
    Node head = new Node(headTick, inner, encryptor.freshNonce());
    byte[] record = encryptor.extend(head, tookPart, sums, raw.seal(tipTick(), head.nonce()));
    Arrays.fill(sums, 0);
    pendingEvents = 0;
    unsaved = false;
    restored = false;
    sink.accept(record);
    protocol.moveTo(headTick, sink);
  }

  private long tipTick() {
    return encryptor.tip().node().tick();
  }
}
