package io.zeph.tests.simulation;

import io.zeph.producer.internal.chain.Chain;
import io.zeph.producer.internal.chain.ChainState;
import io.zeph.producer.internal.chain.ClockLimits;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.schema.Schema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A device's real chain, beside the oracle's own account of the tick that each reading is in. */
final class Producer extends Party {
  private static final long NEW_CHAIN_BACK = 300_000;
  private static final long NEW_CHAIN_FORWARD = Duration.ofDays(365).toMillis();

  /** What the device has on disk, and the readings behind it. */
  private record Backup(ChainState state, List<Oracle.Reading> readings) {}

  private final Stage stage;
  private final Oracle.Source stream;
  private final Credentials credentials;
  private final Schema schema;
  private final ReadingEncoder encoder;
  private final List<Oracle.Reading> unsent = new ArrayList<>();
  private final List<Backup> backups = new ArrayList<>();
  private final List<byte[]> held = new ArrayList<>();
  private int outages;
  private List<Oracle.Reading> line;
  private Chain chain;
  private ChainState durable;
  private byte[] lastRecord;
  private long openTick;

  /** The line of the durable state. A new chain has none until its first record. */
  private List<Oracle.Reading> durableLine = List.of();

  private long steppedAt = Scheduler.START - 1;

  Producer(Stage stage, Oracle.Source stream, Credentials credentials) {
    super("device of " + stream.name(), stage.scheduler());
    this.stage = stage;
    this.stream = stream;
    this.credentials = credentials;
    stage.oracle().addDevice(stream, credentials);
    schema = stage.cast().schema;
    encoder = new ReadingEncoder(schema);
    line = stage.oracle().newLine(stream, credentials.epoch(), List.of());
  }

  /** Wakes at each tick of its own clock, until it has closed the last window. */
  @Override
  long dueAt() {
    long error = clock() - scheduler.now();
    return steppedAt >= scheduler.horizon
        ? NEVER
        : ((steppedAt + error) / Cast.TICK + 1) * Cast.TICK;
  }

  @Override
  void step() {
    steppedAt = scheduler.now();
    if (chain == null) {
      start();
    }
    if (clock() / Cast.TICK < credentials.fromTick()) {
      return;
    }
    if (clock() > scheduler.now() + Rule.AT_LEAST_3.window) {
      // It has sent gaps, or a chain, for time in which it will have readings.
      stage.oracle().excuse(stream);
    }
    advance();
    for (int left = readingsNow(); left > 0; left--) {
      read();
    }
    if (durable != null) {
      backups.add(new Backup(durable, List.copyOf(durableLine)));
    }
    if (scheduler.strikes(Fault.PRODUCER_CRASHED, 0.04, this)) {
      stop();
      pause();
    }
  }

  /** It goes on reading, and sends its records when it is back. */
  void goOffline(long until) {
    outages++;
    scheduler.note("%s is offline until %d", this, until - Scheduler.START);
    stage
        .network()
        .at(
            until,
            () -> {
              if (--outages == 0) {
                held.forEach(this::upload);
                held.clear();
              }
            });
  }

  void restoreOldBackup() {
    takeOver(this, Fault.PRODUCER_RESTORED);
  }

  /** Goes on from one of a device's backups. */
  void takeOver(Producer original, Fault fault) {
    List<Backup> all = original.backups;
    if (!all.isEmpty()) {
      scheduler.hit(fault, this);
      stage.oracle().mayReportTwice(stream);
      Backup backup = all.get(Math.max(0, all.size() - 1 - dice.below(6)));
      stop();
      durable = backup.state();
      line = stage.oracle().newLine(stream, credentials.epoch(), backup.readings());
      durableLine = line;
    }
  }

  Producer twin() {
    stage.oracle().excuse(stream);
    stage.oracle().mayReportTwice(stream);
    return new Producer(stage, stream, credentials);
  }

  void loseState() {
    scheduler.hit(Fault.PRODUCER_LOST_STATE, this);
    stage.oracle().mayReportTwice(stream);
    stop();
    durable = null;
  }

  void stop() {
    if (chain != null) {
      chain.close();
      chain = null;
    }
    unsent.clear();
  }

  private void start() {
    ClockLimits limits = ClockLimits.forDevice(schema);
    if (durable == null) {
      openTick = Math.max(credentials.fromTick(), Chain.firstTick(schema, clock()));
      chain = Chain.start(schema, credentials, limits, dice, openTick);
      line = stage.oracle().newLine(stream, credentials.epoch(), List.of());
    } else {
      openTick = durable.tip().tick();
      line = durableLine;
      chain = Chain.resume(schema, credentials, limits, dice, durable, 0);
    }
    if (lastRecord != null) {
      upload(lastRecord);
    }
  }

  private void advance() {
    chain.advance(clock(), this::send);
    long elapsed = clock() - openTick * Cast.TICK;
    boolean newChain = elapsed < -NEW_CHAIN_BACK || elapsed > NEW_CHAIN_FORWARD + Cast.TICK;
    if (newChain || elapsed >= Cast.TICK) {
      markSent();
      openTick = clock() / Cast.TICK;
    }
    if (newChain) {
      line = stage.oracle().newLine(stream, credentials.epoch(), List.of());
    }
  }

  /** After the faults, each window has one reading. */
  private int readingsNow() {
    if (scheduler.now() >= Scheduler.STORM_END) {
      return openTick % 3 == 1 ? 1 : 0;
    }
    return dice.chance(0.3) ? 0 : dice.chance(0.85) ? 1 : 2;
  }

  private void read() {
    int level = stream.hasLevel() ? nextLevel() : 0;
    Oracle.Reading reading = new Oracle.Reading(openTick, stage.oracle().nextSlot(), level);
    if (reading.slot() < 0) {
      return;
    }
    EncodedReading encoded = encoder.newReading();
    encoder.fill(
        stream.hasLevel()
            ? Map.of("slot", reading.slot(), "level", level)
            : Map.of("slot", reading.slot()),
        encoded);
    if (chain.add(encoded, clock(), this::send) == Chain.Result.ADDED) {
      scheduler.note("%s reads %s", this, reading);
      unsent.add(reading);
    }
    if (credentials.perEvent() || dice.chance(0.1)) {
      chain.flush(this::send);
      markSent();
    }
  }

  /**
   * A proof takes as long as a whole run, so under two-server the same totals recur across seeds.
   */
  private int nextLevel() {
    Dice source =
        scheduler.withLightServer ? new Dice(Objects.hash(stream.name(), openTick / 3)) : dice;
    return (int) source.between(-1000, 1000);
  }

  private void markSent() {
    line.addAll(unsent);
    unsent.clear();
  }

  private void send(byte[] record) {
    durable = chain.state();
    durableLine = line;
    lastRecord = record;
    if (Report.FORMAT.matches(record)) {
      stage.oracle().onReport(stream, record);
    }
    upload(record);
  }

  private void upload(byte[] record) {
    if (outages > 0) {
      held.add(record);
    } else {
      stage.network().fromDevice(stream.name(), record);
    }
  }
}
