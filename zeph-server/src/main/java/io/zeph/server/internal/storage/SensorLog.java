package io.zeph.server.internal.storage;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.SealedBatch;
import io.zeph.shared.internal.message.SensorHeader;
import io.zeph.shared.internal.schema.SensorTerms;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Each stream's pinned sensor and its batches, still sealed. Of every header it also keeps the hash
 * by its counter, which outlasts the batch and shows when a sensor has signed two histories.
 */
public final class SensorLog {
  /**
   * The first batch that came for some ticks.
   *
   * @param overlapped whether the sensor has signed another batch for the same ticks
   */
  public record StoredBatch(TickRange ticks, int epoch, SealedBatch batch, boolean overlapped) {}

  /**
   * The first header that came with some counter.
   *
   * @param forked whether the sensor has signed another header with this counter
   */
  public record Counter(Bytes hash, long untilTick, boolean forked) {}

  record Pin(Bytes certificate) {}

  private final Table<StoredBatch> batches;
  private final Table<Counter> counters;
  private final Table<Pin> pins;

  public SensorLog(Store records) {
    batches = new Table<>(records, FormatId.STORED_BATCH, StoredBatch.class);
    counters = new Table<>(records, FormatId.SENSOR_COUNTER, Counter.class);
    pins = new Table<>(records, FormatId.PINNED_SENSOR, Pin.class);
  }

  /** The certificate of the one sensor whose batches count for a stream. */
  public Optional<Bytes> pinned(String stream) {
    return pins.get(Key.of(stream)).map(Pin::certificate);
  }

  public void pin(String stream, Bytes certificate) {
    pins.put(Key.of(stream), new Pin(certificate));
  }

  /** Forgets a stream's sensor and its counters. */
  public void unpin(String stream) {
    if (pinned(stream).isPresent()) {
      pins.delete(Key.of(stream));
      List<Long> numbers = new ArrayList<>();
      counters.forEachUnder(Key.of(stream), (counter, number) -> numbers.add(number));
      numbers.forEach(number -> counters.delete(Key.of(stream).and(number)));
    }
  }

  /** Notes a header that the pinned sensor has signed. Returns false if it was known. */
  public boolean count(SensorHeader header, Bytes hash) {
    Counter known = counter(header.stream(), header.counter()).orElse(null);
    if (known != null && known.hash().equals(hash)) {
      return false;
    }
    counters.put(
        Key.of(header.stream()).and(header.counter()),
        known == null
            ? new Counter(hash, header.untilTick(), false)
            : new Counter(known.hash(), known.untilTick(), true));
    return true;
  }

  public Optional<Counter> counter(String stream, long number) {
    return counters.get(Key.of(stream).and(number));
  }

  /** Keeps a sensor's first batch for some ticks, and notes if it sends another. */
  public void add(SensorHeader header, int epoch, SealedBatch batch) {
    StoredBatch known =
        find(header.stream(), header.fromTick())
            .filter(
                each ->
                    each.batch().signed().header().orElseThrow().sensor().equals(header.sensor()))
            .orElse(null);
    batches.put(
        Key.of(header.stream()).and(header.fromTick()),
        known == null
            ? new StoredBatch(
                new TickRange(header.fromTick(), header.untilTick()), epoch, batch, false)
            : new StoredBatch(
                known.ticks(),
                known.epoch(),
                known.batch(),
                known.overlapped()
                    || !known.batch().signed().body().equals(batch.signed().body())));
  }

  public Optional<StoredBatch> find(String stream, long fromTick) {
    return batches.get(Key.of(stream).and(fromTick));
  }

  /** Deletes some of the batches that touch a range, and says whether that was all. */
  public boolean delete(String stream, TickRange range, int most) {
    List<Long> doomed = new ArrayList<>();
    batches.scan(
        Key.of(stream).and(Math.max(0, range.from() - SensorTerms.MAX_BATCH_TICKS)),
        Key.of(stream).and(range.until()),
        stored -> {
          if (range.overlaps(stored.ticks().from(), stored.ticks().until())) {
            doomed.add(stored.ticks().from());
          }
          return doomed.size() < most;
        });
    doomed.forEach(tick -> batches.delete(Key.of(stream).and(tick)));
    return doomed.size() < most;
  }
}
