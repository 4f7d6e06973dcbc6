package io.zeph.producer.internal.session;

import io.zeph.producer.Transport;
import io.zeph.producer.internal.chain.SensorKeys;
import io.zeph.producer.internal.outbox.Outbox;
import io.zeph.producer.internal.outbox.Sender;
import io.zeph.producer.internal.outbox.StreamKey;
import io.zeph.producer.internal.outbox.Threads;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The streams of one state directory, with the outbox, sender and timer that they share. */
public final class ProducerRuntime {
  private static final Logger LOG = LoggerFactory.getLogger(ProducerRuntime.class);

  /** The timer wakes at least this often, in case the clock was set. */
  private static final long LONGEST_SLEEP_MILLIS = 250;

  /** With the timer's sleep, this leaves the disk a third of a second. */
  private static final long SAVE_EVERY_NANOS = Duration.ofMillis(400).toNanos();

  /** A schema as all of its streams share it. */
  public record Layout(Schema schema, ReadingEncoder encoder) {}

  private final GroupSettings settings;
  private final Outbox outbox;
  private final Sender sender;
  private final SecureRandom random = new SecureRandom();
  private final Map<String, Layout> layouts = new ConcurrentHashMap<>();
  private final Map<StreamKey, StreamSession> sessions = new ConcurrentHashMap<>();
  private final Set<String> schemasWithoutSensor = new HashSet<>();
  private final Thread timer = Threads.daemon("zeph-producer-timer", this::keepTime);
  private final CountDownLatch closed = new CountDownLatch(1);

  private ProducerRuntime(GroupSettings settings, Transport transport) {
    this.settings = settings;
    this.outbox = Outbox.open(settings.stateDirectory(), settings.outboxBytes());
    this.sender = Sender.start(outbox, transport);
  }

  public static ProducerRuntime start(GroupSettings settings, Transport transport) {
    ProducerRuntime runtime = new ProducerRuntime(settings, transport);
    runtime.timer.start();
    return runtime;
  }

  public GroupSettings settings() {
    return settings;
  }

  public Outbox outbox() {
    return outbox;
  }

  public Optional<ZephException> failure() {
    return Optional.ofNullable(outbox.failure()).or(() -> Optional.ofNullable(sender.failure()));
  }

  /** Why some two-server device or sensor sends only its records, if one does. */
  public Optional<ZephException> reportingStopped() {
    return sessions.values().stream().flatMap(each -> each.reportingStopped().stream()).findAny();
  }

  public Layout layout(String yaml) {
    return layouts.computeIfAbsent(
        yaml,
        text -> {
          Schema schema = SchemaParser.parse("the credentials' schema", text);
          return new Layout(schema, new ReadingEncoder(schema));
        });
  }

  public synchronized StreamSession open(Credentials credentials, @Nullable SensorKeys sensor) {
    if (closed.getCount() == 0) {
      throw new IllegalStateException("the producer group is closed");
    }
    Schema schema = layout(credentials.schemaYaml()).schema();
    StreamSession session =
        new StreamSession(schema, credentials, sensor, settings, outbox, random);
    if (sessions.containsKey(session.key())) {
      throw new IllegalStateException("stream " + credentials.stream() + " is open already");
    }
    session.followClock();
    sessions.put(session.key(), session);
    session.reportingStopped().ifPresent(cause -> LOG.error("{}", cause.getMessage()));
    if (session.sensor().startsAnew()) {
      LOG.warn(
          "The sensor of stream {} starts at counter 0. If its key has signed from another state"
              + " directory, it needs a new one, or its results are withheld",
          credentials.stream());
    } else if (sensor == null
        && !schema.functions().isEmpty()
        && schemasWithoutSensor.add(schema.name())) {
      LOG.warn(
          "Stream {} has no sensor key, so the proved functions of schema {} get no readings from"
              + " it",
          credentials.stream(),
          schema.name());
    }
    return session;
  }

  public void close(StreamSession session) {
    session.close();
    sessions.remove(session.key(), session);
    outbox.awaitDurable();
  }

  public void flush() {
    sessions.values().forEach(StreamSession::flush);
  }

  /** Waits until all records so far are on disk, and returns the future of their delivery. */
  public CompletableFuture<Void> commit() {
    outbox.awaitDurable();
    return outbox.whenDelivered().copy();
  }

  public void close(Duration timeout) {
    synchronized (this) {
      if (closed.getCount() == 0) {
        return;
      }
      closed.countDown();
    }
    try (outbox;
        sender) {
      Threads.uninterruptibly(timer::join);
      sessions.values().forEach(StreamSession::close);
      if (!sender.isCurrentThread()) {
        outbox.awaitDelivered(timeout);
      }
    }
  }

  private void keepTime() {
    Duration interval = settings.flushInterval();
    long flushed = System.nanoTime();
    long saved = flushed;
    try {
      while (!closed.await(millisToNextBorder(), TimeUnit.MILLISECONDS)) {
        long now = System.nanoTime();
        boolean flush =
            interval != null && Duration.ofNanos(now - flushed).compareTo(interval) >= 0;
        flushed = flush ? now : flushed;
        boolean save = now - saved >= SAVE_EVERY_NANOS;
        saved = save ? now : saved;
        for (StreamSession session : sessions.values()) {
          maintain(session, flush, save);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** One stream's fault must not stop the others' ticks. */
  private static void maintain(StreamSession session, boolean flush, boolean save) {
    try {
      if (flush) {
        session.flush();
      } else {
        session.followClock();
      }
      if (save) {
        session.saveOpenTick();
      }
    } catch (RuntimeException e) {
      LOG.error("Cannot close a tick of stream {}", session.key().stream(), e);
    }
  }

  private long millisToNextBorder() {
    long now = settings.clock().millis();
    long sleep = LONGEST_SLEEP_MILLIS;
    for (Layout layout : layouts.values()) {
      long tick = layout.schema().tickMillis();
      sleep = Math.min(sleep, tick - Math.floorMod(now, tick));
    }
    return sleep;
  }
}
