package io.zeph.producer.internal.outbox;

import io.zeph.producer.Transport;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.wire.MalformedException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands an outbox's durable records to a transport, again and again until each has arrived. */
public final class Sender implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sender.class);
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final long LONGEST_PAUSE_MILLIS = 5_000;
  private static final long STOP_MILLIS = 2_000;
  private static final Duration ANSWER_TIMEOUT = Duration.ofMinutes(3);

  private final Outbox outbox;
  private final Transport transport;
  private final Thread thread = Threads.daemon("zeph-producer-sender", this::sendUntilClosed);
  private volatile @Nullable ZephException failure;
  private volatile boolean closed;

  private Sender(Outbox outbox, Transport transport) {
    this.outbox = outbox;
    this.transport = transport;
  }

  public static Sender start(Outbox outbox, Transport transport) {
    Sender sender = new Sender(outbox, transport);
    sender.thread.start();
    return sender;
  }

  /** Why the last attempt failed, until one succeeds. */
  public @Nullable ZephException failure() {
    return failure;
  }

  /** Whether the caller is a callback, which must not wait for a delivery. */
  public boolean isCurrentThread() {
    return Thread.currentThread().equals(thread);
  }

  @Override
  public void close() {
    closed = true;
    if (!isCurrentThread()) {
      thread.interrupt();
      Threads.uninterruptibly(() -> thread.join(STOP_MILLIS));
    }
  }

  private void sendUntilClosed() {
    try {
      while (!closed) {
        try {
          OutboxStore.Batch batch = outbox.nextBatch();
          deliver(batch.entries());
          failure = null;
          outbox.markDelivered(batch.end());
        } catch (IOException | MalformedException e) {
          report(new ZephException("cannot read the outbox: " + e, e));
          Thread.sleep(LONGEST_PAUSE_MILLIS);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void deliver(List<OutboxEntry> entries) throws InterruptedException {
    long pause = FIRST_PAUSE_MILLIS;
    for (List<OutboxEntry> left = attempt(entries); !left.isEmpty(); left = attempt(left)) {
      if (closed) {
        throw new InterruptedException();
      }
      Thread.sleep(pause);
      pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
    }
  }

  /** Returns the entries that did not arrive. */
  private List<OutboxEntry> attempt(List<OutboxEntry> entries) throws InterruptedException {
    List<CompletableFuture<?>> answers = new ArrayList<>();
    for (OutboxEntry entry : entries) {
      CompletableFuture<?> answer = send(entry);
      answers.add(answer);
      if (answer.isCompletedExceptionally() || closed) {
        break; // Each further record could block as long as this one did.
      }
    }
    List<OutboxEntry> left = new ArrayList<>();
    long deadline = System.nanoTime() + ANSWER_TIMEOUT.toNanos();
    for (int i = 0; i < entries.size(); i++) {
      if (i >= answers.size() || !arrives(answers.get(i), deadline)) {
        left.add(entries.get(i));
      }
    }
    return left;
  }

  private CompletableFuture<?> send(OutboxEntry entry) {
    try {
      return transport
          .send(entry.key().deployment(), entry.key().stream(), entry.record().toArray())
          .toCompletableFuture();
    } catch (IOException | RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private boolean arrives(CompletableFuture<?> answer, long deadline) throws InterruptedException {
    try {
      answer.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      return true;
    } catch (ExecutionException | TimeoutException | CancellationException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      report(
          cause instanceof ZephException known
              ? known
              : new ZephException("the transport failed: " + cause, cause));
      return false;
    }
  }

  private void report(ZephException cause) {
    if (failure == null && !closed) {
      LOG.warn("Records stay in the outbox and will be sent again: {}", cause.getMessage());
    }
    failure = cause;
  }
}
