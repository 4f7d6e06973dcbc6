package io.zeph.producer.internal.outbox;

import io.zeph.crypto.internal.Bytes;
import io.zeph.producer.internal.chain.ChainState;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.wire.FormatId;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A bounded, durable queue of records. Positions count bytes, and {@code delivered <= durable <=
 * appended}. A thread of its own commits all that was appended with one sync, and only what is
 * durable is ever handed out. Thread-safe.
 */
public final class Outbox implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
  private static final long MAX_FILE_BYTES = 4 << 20;
  private static final long BATCH_BYTES = 1 << 20;
  private static final long RETRY_MILLIS = 500;

  private final OutboxStore store;
  private final long capacity;
  private final Thread committer = Threads.daemon("zeph-producer-journal", this::commitUntilClosed);
  private final Map<StreamKey, ChainState> latest = new ConcurrentHashMap<>();
  private final List<byte[]> pending = new ArrayList<>();
  private final Map<StreamKey, ChainState> pendingStates = new HashMap<>();
  private final Map<StreamKey, OpenTick> pendingTicks = new HashMap<>();
  private final NavigableMap<Long, CompletableFuture<Void>> waiters = new TreeMap<>();
  private volatile long appended;
  private volatile long delivered;
  private volatile @Nullable ZephException failure;
  private long durable;
  private long lastReportEnd;
  private boolean closing;

  private Outbox(OutboxStore store, long capacity) {
    this.store = store;
    this.capacity = capacity;
    this.appended = store.end();
    this.durable = store.end();
    this.delivered = store.checkpointed();
  }

  /** Locks a state directory, and recovers what it holds. */
  public static Outbox open(Path directory, long capacity) {
    long fileBytes = Math.max(1, Math.min(MAX_FILE_BYTES, capacity / 4));
    Outbox outbox = new Outbox(OutboxStore.open(directory, fileBytes), capacity);
    outbox.committer.start();
    return outbox;
  }

  public @Nullable ChainState state(StreamKey key) {
    ChainState state = latest.get(key);
    return state != null ? state : store.state(key);
  }

  /** The saved readings that a stream's last entry does not hold. */
  public @Nullable OpenTick openTick(StreamKey key) {
    OpenTick saved = store.openTicks().of(key);
    return saved != null && Objects.equals(saved.follows(), state(key)) ? saved : null;
  }

  /**
   * Whether a two-server device or a sensor had this key id in the directory of which this is a
   * copy.
   */
  public boolean wasCopied(long keyId) {
    return store.wasCopied(keyId);
  }

  /** Stores an open tick soon, behind the entries so far. It takes none of the capacity. */
  public synchronized void saveOpenTick(StreamKey key, ChainState state, Bytes sealed) {
    pendingTicks.put(key, new OpenTick(key, state(key), state, sealed));
    if (pendingTicks.size() == 1) {
      notifyAll();
    }
  }

  /**
   * Takes an entry even when full: callers ask for room before they accept a reading.
   *
   * @param arrival completed when the entry has arrived
   */
  public void append(OutboxEntry entry, @Nullable CompletableFuture<Void> arrival) {
    OutboxEntry stored =
        new OutboxEntry(entry.key(), entry.state().since(state(entry.key())), entry.record());
    byte[] frame = Frames.wrap(OutboxEntry.FORMAT.encode(stored));
    byte letter = entry.record().asBuffer().get();
    boolean report = letter == FormatId.REPORT.letter() || letter == FormatId.SENSOR_BATCH.letter();
    synchronized (this) {
      pending.add(frame);
      pendingTicks.remove(entry.key());
      pendingStates.put(entry.key(), entry.state());
      latest.put(entry.key(), entry.state());
      appended = appended + frame.length;
      lastReportEnd = report ? appended : lastReportEnd;
      if (arrival != null) {
        waiters.put(appended, arrival);
      }
      if (pending.size() == 1) {
        notifyAll();
      }
    }
  }

  public long backlogBytes() {
    long done = delivered;
    return appended - done;
  }

  /** Why the journal cannot be written, for as long as that lasts. */
  public @Nullable ZephException failure() {
    return failure;
  }

  public boolean hasRoom() {
    return failure == null && backlogBytes() < capacity;
  }

  /** Returns false if the time runs out, the outbox closes or the thread is interrupted. */
  public synchronized boolean awaitRoom(Duration timeout) {
    return await(this::hasRoom, timeout);
  }

  /** Waits for all that was appended so far to arrive, and returns whether it did. */
  public synchronized boolean awaitDelivered(Duration timeout) {
    long target = appended;
    return await(() -> delivered >= target, timeout);
  }

  /** Waits until all that was appended so far is on disk, or throws why it is not. */
  public synchronized void awaitDurable() {
    long target = appended;
    Threads.uninterruptibly(
        () -> {
          while (durable < target && failure == null) {
            wait();
          }
        });
    ZephException cause = failure;
    if (durable < target && cause != null) {
      throw new ZephException(String.valueOf(cause.getMessage()), cause);
    }
  }

  /** Completes when all that was appended so far has arrived. The future is shared. */
  public synchronized CompletableFuture<Void> whenDelivered() {
    if (delivered >= appended) {
      return CompletableFuture.completedFuture(null);
    }
    return closing
        ? CompletableFuture.failedFuture(undelivered())
        : waiters.computeIfAbsent(appended, position -> new CompletableFuture<>());
  }

  /** Waits for the oldest durable entries that have not arrived. */
  OutboxStore.Batch nextBatch() throws IOException, InterruptedException {
    long until;
    synchronized (this) {
      while (delivered >= durable) {
        wait();
      }
      until = durable;
    }
    return store.read(delivered, until, BATCH_BYTES);
  }

  void markDelivered(long position) {
    List<CompletableFuture<Void>> arrived;
    synchronized (this) {
      delivered = position;
      arrived = takeWaiters(position);
      notifyAll();
    }
    arrived.forEach(future -> future.complete(null));
  }

  /** Commits what is left, and unlocks the directory. Throws if records could not be stored. */
  @Override
  public void close() {
    List<CompletableFuture<Void>> abandoned;
    synchronized (this) {
      closing = true;
      abandoned = takeWaiters(Long.MAX_VALUE);
      notifyAll();
    }
    Threads.uninterruptibly(committer::join);
    abandoned.forEach(future -> future.completeExceptionally(undelivered()));
    awaitDurable();
  }

  private ZephException undelivered() {
    return new ZephException(
        "closed before delivery; the next producer on " + store.path() + " sends what is stored");
  }

  private List<CompletableFuture<Void>> takeWaiters(long position) {
    Map<Long, CompletableFuture<Void>> due = waiters.headMap(position, true);
    List<CompletableFuture<Void>> futures = List.copyOf(due.values());
    due.clear();
    return futures;
  }

  private boolean await(BooleanSupplier condition, Duration timeout) {
    long start = System.nanoTime();
    long nanos = TimeUnit.NANOSECONDS.convert(timeout);
    try {
      for (long left = nanos; !condition.getAsBoolean() && !closing && left > 0; ) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
        left = nanos - (System.nanoTime() - start);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return condition.getAsBoolean();
  }

  private void commitUntilClosed() {
    try (store) {
      for (boolean last = false; !last; ) {
        last = awaitWork();
        try {
          commit();
          long arrived = delivered;
          if (last || store.canFreeSpace(arrived)) {
            store.checkpoint(arrived);
          }
          report(null);
        } catch (IOException e) {
          report(e);
        }
      }
    } catch (IOException | InterruptedException | RuntimeException e) {
      report(e);
    }
  }

  /** Returns whether this is the last round. */
  private synchronized boolean awaitWork() throws InterruptedException {
    if (failure != null) {
      await(() -> false, Duration.ofMillis(RETRY_MILLIS));
    }
    while (failure == null
        && !closing
        && pending.isEmpty()
        && pendingTicks.isEmpty()
        && !store.canFreeSpace(delivered)) {
      wait();
    }
    return closing;
  }

  private void commit() throws IOException {
    List<byte[]> frames;
    Map<StreamKey, ChainState> states;
    Map<StreamKey, OpenTick> ticks;
    boolean reports;
    synchronized (this) {
      frames = List.copyOf(pending);
      states = Map.copyOf(pendingStates);
      ticks = Map.copyOf(pendingTicks);
      reports = lastReportEnd > durable;
    }
    if (!frames.isEmpty()) {
      store.append(frames, states, reports);
      synchronized (this) {
        pending.subList(0, frames.size()).clear();
        states.forEach(pendingStates::remove);
        durable = store.end();
        notifyAll();
      }
    }
    // Second, since each counts only if the entry that it follows is on disk.
    if (!ticks.isEmpty()) {
      store.openTicks().save(ticks.values());
      synchronized (this) {
        ticks.forEach(pendingTicks::remove);
      }
    }
  }

  private synchronized void report(@Nullable Exception cause) {
    if (cause == null && failure == null) {
      return;
    }
    String message = "cannot write to the state directory " + store.path() + ": " + cause;
    if (failure == null) {
      LOG.error("Refusing readings: {}", message);
    }
    failure = cause == null ? null : new ZephException(message, cause);
    notifyAll();
  }
}
