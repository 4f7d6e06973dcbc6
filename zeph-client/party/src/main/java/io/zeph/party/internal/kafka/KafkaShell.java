package io.zeph.party.internal.kafka;

import io.zeph.party.internal.journal.SupersededException;
import io.zeph.party.internal.ledger.LedgerOutbox;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyRuntime;
import io.zeph.shared.UnpublishedChangeException;
import io.zeph.shared.ZephException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drives a party from Kafka on one thread: read, commit, write the journal, send, and only then
 * move on.
 */
public final class KafkaShell implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaShell.class);
  private static final Duration POLL = Duration.ofMillis(500);
  private static final Duration PROBE_AFTER = Duration.ofSeconds(5);

  /** So long between two steps means that the process was paused. */
  private static final Duration PAUSE = Duration.ofMinutes(1);

  private static final Duration STOP_GRACE = Duration.ofSeconds(2);

  /** More than one, so that a large roster does not hold up another query's small change. */
  private static final int CHECK_THREADS = 3;

  private final PartyRuntime<?> party;
  private final Brokers brokers;
  private final RequestReader reader;
  private final Clock clock;
  private final Thread thread;
  private final ExecutorService checks;
  private final ExecutorService provers;
  private final Semaphore wakeUps = new Semaphore(0);
  private final Object progress = new Object();
  private long deliveredThrough;
  private volatile boolean closing;
  private volatile @Nullable String problem;
  private volatile @Nullable String distrust;
  private volatile PartyRuntime.Size size;
  private volatile Optional<PartyRuntime.Suspension> suspension;
  private volatile @Nullable String superseded;
  private volatile long lag;

  private long steppedAt;
  private boolean following;
  private boolean mayWorkAhead;
  private long lastContact = System.nanoTime();
  private long lastMeasured = System.nanoTime();
  private final Deque<OutgoingRecord> unsent = new ArrayDeque<>();

  private KafkaShell(PartyRuntime<?> party, Brokers brokers, Clock clock) {
    this.party = party;
    this.brokers = brokers;
    this.reader = new RequestReader(party, brokers);
    this.clock = clock;
    this.steppedAt = clock.millis();
    this.size = party.size();
    this.suspension = party.suspension();
    this.thread = new Thread(this::run, "zeph-" + party.role());
    this.checks = pool(CHECK_THREADS, thread.getName() + "-rosters");
    this.provers = pool(PartyContext.PROVER_THREADS, thread.getName() + "-proofs");
  }

  private static ExecutorService pool(int threads, String name) {
    return Executors.newFixedThreadPool(
        threads,
        task -> {
          Thread worker = new Thread(task, name);
          worker.setDaemon(true);
          return worker;
        });
  }

  /** Takes over the clients, and closes them. */
  public static KafkaShell start(PartyRuntime<?> party, Brokers brokers, Clock clock) {
    KafkaShell shell = new KafkaShell(party, brokers, clock);
    shell.describeSuspension().ifPresent(LOG::warn);
    party.runChecksOn(shell::inBackground);
    party.runProofsOn(shell.provers);
    shell.thread.start();
    return shell;
  }

  public void wake() {
    wakeUps.release();
    brokers.consumer().wakeup();
  }

  /** Returns once the brokers have all commits so far, and all that is in the outbox now. */
  public void awaitOutbox() {
    size = party.size();
    suspension = party.suspension();
    long commit = party.committed();
    long wanted = party.newestInOutbox();
    if (wanted == 0 && party.published() >= commit) {
      return;
    }
    wake();
    long deadline = System.nanoTime() + brokers.timeout().toNanos();
    synchronized (progress) {
      while (deliveredThrough < wanted || party.published() < commit) {
        if (superseded != null) {
          throw new ZephException("the change is void: " + superseded);
        }
        // A thread that is only busy, as with the key agreements of a large plan, is waited for.
        if (closing || !thread.isAlive() || (problem != null && System.nanoTime() - deadline > 0)) {
          throw new UnpublishedChangeException(
              "the change is stored and in force, but not yet published: " + health().problem());
        }
        try {
          progress.wait(POLL.toMillis());
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw new ZephException("interrupted before the stored change was published", e);
        }
      }
    }
  }

  public PartyHealth health() {
    String trouble = problem != null ? problem : distrust;
    if (trouble == null && suspension.filter(PartyRuntime.Suspension::isWhole).isPresent()) {
      trouble = describeSuspension().orElse(null);
    }
    String stopped = "the " + party.role() + " has stopped";
    return new PartyHealth(
        superseded != null
            ? stopped + ": " + superseded
            : closing || !thread.isAlive() ? stopped : trouble,
        lag,
        size,
        describeSuspension().orElse(null));
  }

  private Optional<String> describeSuspension() {
    return suspension.map(
        held ->
            held.isWhole()
                ? "the %s is suspended until an administrator confirms it: %s"
                    .formatted(party.role(), held.cause())
                : "%d of %d streams are suspended until their owners or an administrator confirm them: %s"
                    .formatted(held.streams(), size.streams(), held.cause()));
  }

  @Override
  public void close() {
    closing = true;
    wake();
    checks.shutdownNow();
    provers.shutdownNow();
    try {
      thread.join(STOP_GRACE.toMillis());
      thread.interrupt();
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void inBackground(Runnable task) {
    checks.execute(
        () -> {
          task.run();
          wake();
        });
  }

  private void run() {
    try (brokers) {
      while (!closing) {
        try {
          step();
        } catch (WakeupException e) {
          // The next step sees to whatever this was for.
        } catch (SupersededException e) {
          LOG.error("The {} has stopped: {}", party.role(), e.getMessage());
          superseded = e.getMessage();
          return;
        } catch (RuntimeException | ExecutionException e) {
          recover(e);
        }
      }
    } catch (InterruptedException | KafkaException e) {
      LOG.debug("The {} stopped without waiting for the brokers", party.role(), e);
    }
  }

  private void step() throws InterruptedException, ExecutionException {
    wakeUps.drainPermits();
    deliver();
    RequestReader.Batch batch = RequestReader.Batch.EMPTY;
    long wait = Math.max(0, Math.min(POLL.toMillis(), party.dueAt() - clock.millis()));
    if (reader.isIdle()) {
      wakeUps.tryAcquire(wait, TimeUnit.MILLISECONDS);
    } else {
      batch = reader.poll(mayWorkAhead ? Duration.ZERO : Duration.ofMillis(wait));
    }
    long now = clock.millis();
    if (now - steppedAt > PAUSE.toMillis()) {
      reader.onOutage();
    }
    steppedAt = now;
    party.setBehind(reader.isBehind());
    unsent.addAll(party.decide(batch.messages(), now));
    sendReplies();
    party.advance(batch.nextOffsets());
    boolean heard = !batch.messages().isEmpty();
    if (!heard && !mayWorkAhead) {
      party.checkpoint();
    }
    mayWorkAhead = heard || party.workAhead();
    observe(heard);
  }

  /** The outbox goes after earlier replies, since it may take them back. */
  private void deliver() throws InterruptedException, ExecutionException {
    sendReplies();
    List<LedgerOutbox.Entry> entries = party.outbox();
    if (!following || !entries.isEmpty()) {
      reader.follow();
      following = true;
    }
    if (!entries.isEmpty()) {
      send(entries.stream().map(LedgerOutbox.Entry::message).toList());
      long last = entries.get(entries.size() - 1).id();
      party.delivered(last);
      synchronized (progress) {
        deliveredThrough = last;
      }
    }
    synchronized (progress) {
      progress.notifyAll();
    }
  }

  private void sendReplies() throws InterruptedException, ExecutionException {
    party.publish();
    send(List.copyOf(unsent));
    unsent.clear();
  }

  private void send(List<OutgoingRecord> messages) throws InterruptedException, ExecutionException {
    for (Future<?> receipt : brokers.send(messages)) {
      while (true) {
        try {
          receipt.get(brokers.timeout().toMillis(), TimeUnit.MILLISECONDS);
          break;
        } catch (TimeoutException e) {
          // The producer is still trying, and sending again would only add copies.
          report(e);
        }
      }
    }
  }

  private void observe(boolean heardFromBrokers) {
    long now = System.nanoTime();
    if (heardFromBrokers) {
      lastContact = now;
    } else if (problem != null || now - lastContact > PROBE_AFTER.toNanos()) {
      reader.probe();
      lastContact = now;
    }
    if (problem != null) {
      LOG.info("The {} is answering again", party.role());
      problem = null;
    }
    if (now - lastMeasured > POLL.toNanos()) {
      lastMeasured = now;
      lag = reader.lag();
      distrust = party.distrust().orElse(null);
      size = party.size();
    }
  }

  private void recover(Exception failure) throws InterruptedException {
    if (!closing) {
      report(failure);
      reader.rewind();
      following = false;
      Thread.sleep(POLL.toMillis());
    }
  }

  private void report(Exception failure) {
    String now = brokers.failures().explain(failure).getMessage();
    if (!Objects.equals(now, problem)) {
      LOG.warn("The {} cannot answer, and keeps trying: {}", party.role(), now);
      LOG.debug("The cause", failure);
    }
    problem = now;
  }
}
