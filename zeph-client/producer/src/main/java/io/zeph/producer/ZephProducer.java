package io.zeph.producer;

import io.zeph.producer.internal.session.AvroFields;
import io.zeph.producer.internal.session.ProducerRuntime;
import io.zeph.producer.internal.session.StreamSession;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts one stream's readings and sends them. Thread-safe.
 *
 * <pre>{@code
 * try (ZephProducer producer =
 *     ZephProducer.builder(Path.of("state"))
 *         .bootstrapServers("localhost:9092")
 *         .open(Files.readString(Path.of("meter.credentials")))) {
 *   producer.send(Map.of("kwh", 0.25));
 * }
 * }</pre>
 *
 * <p>Readings are added up in memory until their tick closes, and then leave as one record through
 * an outbox on disk. The open tick is saved too, encrypted, so a crash loses at most the readings
 * of the last second since the last {@link #flush}.
 */
public final class ZephProducer implements AutoCloseable {
  private final ProducerRuntime runtime;
  private final StreamSession session;
  private final ReadingEncoder encoder;
  private final Runnable closer;

  ZephProducer(
      ProducerRuntime runtime, StreamSession session, ReadingEncoder encoder, Runnable closer) {
    this.runtime = runtime;
    this.session = session;
    this.encoder = encoder;
    this.closer = closer;
  }

  /**
   * Starts to configure a producer or a group of them.
   *
   * @param stateDirectory made if need be; it must outlive restarts, and serves one process
   */
  public static ProducerBuilder builder(Path stateDirectory) {
    return new ProducerBuilder(stateDirectory);
  }

  /** The id under which the stream is enrolled. */
  public String streamId() {
    return session.key().stream();
  }

  /**
   * Adds a reading at the clock's time. Values are numbers, booleans, enum constants or the text of
   * one. An absent or null field is a missing value.
   *
   * @throws InvalidInputException for an unknown, nested or lacking field, or a value that the
   *     schema rejects; the message names the field and never the value
   * @throws ReadingRefusedException if the tick or the outbox is full, or the clock is not set
   */
  public Receipt send(Map<String, ? extends @Nullable Object> fields) {
    return send(now(), fields);
  }

  /** As {@link #send(Map)}, for a generic or generated Avro record. */
  public Receipt send(IndexedRecord record) {
    return send(AvroFields.of(record));
  }

  /** As {@link #send(Map)}, in {@linkplain ProducerBuilder#eventTime event time}. */
  public Receipt send(Instant time, Map<String, ? extends @Nullable Object> fields) {
    return send(eventTime(time), fields);
  }

  /** As {@link #send(IndexedRecord)}, in {@linkplain ProducerBuilder#eventTime event time}. */
  public Receipt send(Instant time, IndexedRecord record) {
    return send(time, AvroFields.of(record));
  }

  private Receipt send(long time, Map<String, ? extends @Nullable Object> fields) {
    EncodedReading reading = encoder.newReading();
    List<String> clamped = encoder.fill(fields, reading);
    StreamSession.Tracked tracked = session.addTracked(reading, time);
    requireAccepted(tracked.outcome());
    return new Receipt(clamped, tracked.delivery());
  }

  /** Makes a reusable reading for {@link #add}. */
  public Reading newReading() {
    return new Reading(encoder, session.schema().yaml());
  }

  /**
   * Adds a reading at the clock's time. It allocates nothing, unless it has to cut a record or the
   * device is a sensor.
   *
   * @throws InvalidInputException if an attribute that is not optional has no value
   */
  public Outcome add(Reading reading) {
    return addAt(now(), reading);
  }

  /** As {@link #add(Reading)}, in {@linkplain ProducerBuilder#eventTime event time}. */
  public Outcome add(long epochMillis, Reading reading) {
    return addAt(eventTime(epochMillis), reading);
  }

  /**
   * Says, in {@linkplain ProducerBuilder#eventTime event time}, that no earlier reading follows.
   * Every tick that ends by then closes. Before a stream's first reading, it sets where the stream
   * begins.
   *
   * @throws ReadingRefusedException if a reading at that time would be refused, other than as late
   */
  public void advanceTo(Instant time) {
    requireAccepted(session.advanceTo(eventTime(time)));
  }

  /**
   * Puts all readings so far into a record, and returns once that is on disk. The tick stays open.
   *
   * @return a future as that of {@link Receipt#delivered}, for all records so far
   * @throws ZephException if the disk fails
   */
  public CompletableFuture<Void> flush() {
    session.requireOpen();
    session.flush();
    return runtime.commit();
  }

  /** The size of the records that have not arrived yet, for all streams of this state directory. */
  public long backlogBytes() {
    return runtime.outbox().backlogBytes();
  }

  /**
   * Why records, two-server reports or a sensor's batches cannot be stored or sent right now, if
   * that is so.
   */
  public Optional<ZephException> failure() {
    return runtime.failure().or(session::reportingStopped);
  }

  /**
   * Flushes and, unless it is one of a group, waits for delivery as {@link ProducerGroup#close}
   * does. The tick stays open for the next start, so its window is complete only after that.
   *
   * @throws ZephException if the last records could not be written to disk
   */
  @Override
  public void close() {
    closer.run();
  }

  private Outcome addAt(long time, Reading reading) {
    Outcome outcome = session.add(reading.valuesFor(session.schema().yaml()), time);
    return outcome == Outcome.ACCEPTED && reading.hasClampedValue() ? Outcome.CLAMPED : outcome;
  }

  private void requireAccepted(Outcome outcome) {
    if (!outcome.isAccepted()) {
      throw new ReadingRefusedException(
          outcome, outcome == Outcome.OUTBOX_FULL ? runtime.failure().orElse(null) : null);
    }
  }

  private long now() {
    if (runtime.settings().eventTime()) {
      throw new IllegalStateException("in event time, every reading needs a time");
    }
    return StreamSession.NOW;
  }

  private long eventTime(Instant time) {
    return eventTime(
        TimeUnit.MILLISECONDS.convert(Duration.ofSeconds(time.getEpochSecond(), time.getNano())));
  }

  private long eventTime(long epochMillis) {
    if (!runtime.settings().eventTime()) {
      throw new IllegalStateException("only a producer built with eventTime() takes times");
    }
    return Math.max(-1, epochMillis);
  }
}
