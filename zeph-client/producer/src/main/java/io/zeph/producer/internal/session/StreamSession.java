package io.zeph.producer.internal.session;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.producer.Outcome;
import io.zeph.producer.internal.chain.Chain;
import io.zeph.producer.internal.chain.ChainState;
import io.zeph.producer.internal.chain.ClockLimits;
import io.zeph.producer.internal.chain.SensorKeys;
import io.zeph.producer.internal.chain.SensorState;
import io.zeph.producer.internal.outbox.OpenTick;
import io.zeph.producer.internal.outbox.Outbox;
import io.zeph.producer.internal.outbox.OutboxEntry;
import io.zeph.producer.internal.outbox.StreamKey;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.schema.Schema;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One open stream: its chain under a lock, between a clock and an outbox. Thread-safe. */
public final class StreamSession {
  /** Stands for the clock's time, read under the lock so that readings keep its order. */
  public static final long NOW = Long.MIN_VALUE;

  /** How far an event time may be ahead of the clock. */
  public static final long MAX_AHEAD_MILLIS = Duration.ofMinutes(5).toMillis();

  /** The delivery is that of the record which holds the reading, if it was accepted. */
  public record Tracked(Outcome outcome, CompletableFuture<Void> delivery) {}

  private final Schema schema;
  private final Credentials credentials;
  private final StreamKey key;
  private final GroupSettings settings;
  private final Outbox outbox;
  private final SecureRandom random;
  private final long keyId;
  private final @Nullable ZephException reportingStopped;
  private final SensorStatus sensor;
  private final Consumer<byte[]> sink = this::store;

  // Made at the first time that the credentials cover, which is where a new chain starts.
  private @Nullable Chain chain;
  private @Nullable CompletableFuture<Void> openDelivery;
  private boolean wasDown = true;
  private boolean closed;

  StreamSession(
      Schema schema,
      Credentials credentials,
      @Nullable SensorKeys sensorKeys,
      GroupSettings settings,
      Outbox outbox,
      SecureRandom random) {
    this.schema = schema;
    this.keyId =
        ChainState.keyIdOf(
            StreamAuth.create(credentials.master(), credentials.stream(), credentials.epoch()));
    boolean copied = outbox.wasCopied(keyId);
    this.credentials = copied ? credentials.withoutReporting() : credentials;
    this.reportingStopped =
        copied
            ? new ZephException(
                "stream %s sends no two-server reports until it has new credentials, since its state directory %s is a copy: a second report for a round would show its readings"
                    .formatted(credentials.stream(), settings.stateDirectory()))
            : null;
    this.key = new StreamKey(credentials.deployment(), credentials.stream());
    this.settings = settings;
    this.outbox = outbox;
    this.random = random;
    if (credentials.reporting() != null && !Reports.isAvailable()) {
      throw new ZephException(
          "stream "
              + key.stream()
              + " reports under two-server, which needs Zeph's native library for this platform");
    }
    OpenTick open = outbox.openTick(key);
    ChainState saved = open == null ? outbox.state(key) : open.state();
    if (saved != null && saved.epoch() > credentials.epoch()) {
      throw new InvalidInputException(
          "these credentials of stream %s are of epoch %d, and were replaced by those of epoch %d"
              .formatted(key.stream(), credentials.epoch(), saved.epoch()));
    }
    SensorState signed = saved == null ? null : saved.sensor();
    if (sensorKeys != null) {
      sensorKeys.requireUsable(key.stream(), schema, signed);
    }
    this.sensor = SensorStatus.of(sensorKeys, signed, outbox, settings);
  }

  public StreamKey key() {
    return key;
  }

  public Schema schema() {
    return schema;
  }

  /** Why a two-server device or a sensor sends only its records, if it does. */
  public Optional<ZephException> reportingStopped() {
    return Optional.ofNullable(reportingStopped)
        .or(() -> sensor.failure(key.stream(), settings.clock().instant()));
  }

  SensorStatus sensor() {
    return sensor;
  }

  public Outcome add(EncodedReading reading, long timeMillis) {
    boolean room = awaitRoom();
    synchronized (this) {
      requireOpen();
      return room ? accept(reading, timeMillis) : Outcome.OUTBOX_FULL;
    }
  }

  public Tracked addTracked(EncodedReading reading, long timeMillis) {
    boolean room = awaitRoom();
    synchronized (this) {
      requireOpen();
      Outcome outcome = room ? accept(reading, timeMillis) : Outcome.OUTBOX_FULL;
      if (chain == null || !chain.hasPendingReadings()) {
        return new Tracked(outcome, outbox.whenDelivered());
      }
      if (openDelivery == null) {
        openDelivery = new CompletableFuture<>();
      }
      return new Tracked(outcome, openDelivery);
    }
  }

  /** Moves event time on. A time that has passed already changes nothing. */
  public Outcome advanceTo(long timeMillis) {
    boolean room = awaitRoom();
    synchronized (this) {
      requireOpen();
      if (!room) {
        return Outcome.OUTBOX_FULL;
      }
      if (isAhead(timeMillis)) {
        return Outcome.FUTURE;
      }
      return moveTo(timeMillis) == null ? Outcome.OUTSIDE_CREDENTIALS : Outcome.ACCEPTED;
    }
  }

  /** Closes the ticks that the clock has passed. Time with a full outbox counts as downtime. */
  synchronized void followClock() {
    if (closed || settings.eventTime()) {
      return;
    }
    long now = settings.clock().millis();
    if (outbox.hasRoom()) {
      moveTo(now);
      return;
    }
    wasDown = true;
    if (chain != null && chain.hasPendingReadings()) {
      // Readings that were accepted still get their record.
      long tickEnd = chain.tickStartMillis() + schema.tickMillis();
      if (now >= tickEnd) {
        chain.skipTo(tickEnd, sink);
      }
    }
  }

  public synchronized void flush() {
    followClock();
    if (!closed && chain != null && takesPart(chain)) {
      chain.flush(sink);
    }
  }

  /** Has the open tick's readings written to disk, without a record. */
  synchronized void saveOpenTick() {
    if (!closed && chain != null && takesPart(chain)) {
      Bytes sealed = chain.save(sink);
      if (sealed != null) {
        outbox.saveOpenTick(key, chain.state(), sealed);
      }
    }
  }

  synchronized void close() {
    flush();
    if (!closed && chain != null) {
      chain.close();
    }
    closed = true;
  }

  public synchronized void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the producer of stream " + key.stream() + " is closed");
    }
  }

  private boolean takesPart(Chain current) {
    return current.hasPendingReadings() || (!wasDown && outbox.hasRoom());
  }

  private boolean awaitRoom() {
    return outbox.hasRoom() || outbox.awaitRoom(settings.maxBlock());
  }

  private Outcome accept(EncodedReading reading, long timeMillis) {
    long time = timeMillis == NOW ? settings.clock().millis() : timeMillis;
    if (settings.eventTime() && isAhead(time)) {
      return Outcome.FUTURE;
    }
    Chain current = moveTo(time);
    if (current == null) {
      return Outcome.OUTSIDE_CREDENTIALS;
    }
    if (settings.eventTime() && (time < current.tickStartMillis() || current.hasRestored(time))) {
      return Outcome.LATE;
    }
    return switch (current.add(reading, time, sink)) {
      case ADDED -> Outcome.ACCEPTED;
      case TICK_FULL -> Outcome.TICK_FULL;
      case OUTSIDE_EPOCH -> Outcome.OUTSIDE_CREDENTIALS;
    };
  }

  private boolean isAhead(long time) {
    return time > settings.clock().millis() + MAX_AHEAD_MILLIS;
  }

  /** Returns null for a time before the credentials'. */
  private @Nullable Chain moveTo(long time) {
    if (time < credentials.fromTick() * schema.tickMillis()) {
      return null;
    }
    if (chain == null) {
      chain = openChain(Chain.firstTick(schema, time)).withSensor(sensor.keys(), sensor.saved());
    }
    if (wasDown) {
      chain.skipTo(time, sink);
      wasDown = false;
    } else {
      chain.advance(time, sink);
    }
    return chain;
  }

  private Chain openChain(long firstTick) {
    ClockLimits limits = settings.limitsFor(schema);
    OpenTick open = outbox.openTick(key);
    if (open != null && open.state().keyId() == keyId) {
      Chain resumed = Chain.resume(schema, credentials, limits, random, open.state(), firstTick);
      resumed.restore(open.sealed());
      return resumed;
    }
    ChainState saved = outbox.state(key);
    return saved == null
        ? Chain.start(schema, credentials, limits, random, firstTick)
        : Chain.resume(schema, credentials, limits, random, saved, firstTick);
  }

  private void store(byte[] record) {
    OutboxEntry entry =
        new OutboxEntry(key, Objects.requireNonNull(chain).state(), Bytes.of(record));
    CompletableFuture<Void> delivery = openDelivery;
    openDelivery = null;
    outbox.append(entry, delivery);
  }
}
