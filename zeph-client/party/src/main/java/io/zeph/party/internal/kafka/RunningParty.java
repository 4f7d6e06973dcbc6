package io.zeph.party.internal.kafka;

import io.zeph.party.internal.journal.JournalLog;
import io.zeph.party.internal.journal.Tenants;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.LedgerHome;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.party.internal.runtime.PartyRuntime;
import io.zeph.party.internal.runtime.PemInput;
import io.zeph.shared.Expiry;
import io.zeph.shared.UnavailableException;
import io.zeph.shared.UnavailableException.Reason;
import io.zeph.shared.ZephException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A party that answers on its own thread while it holds its ledger. With a shared ledger it is a
 * standby until then, and again whenever it has lost the ledger. Nothing of one term is used in the
 * next, so each begins as a restart would, by checking the ledger against witness and journal.
 * Thread-safe.
 */
public final class RunningParty<R extends PartyRuntime<?>> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RunningParty.class);
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);
  private static final Duration PREFETCH_EVERY = Duration.ofSeconds(30);
  private static final Duration FINISH_ERASURES_EVERY = Duration.ofSeconds(3);

  /**
   * What kind of party it is.
   *
   * @param open opens the role on a database, with a journal
   */
  public record Role<R>(
      String name,
      Tenants tenants,
      Supplier<KafkaConnection> connect,
      BiFunction<Database, JournalLog, R> open) {}

  /** The time for which this process holds the ledger, and all that it uses in it. */
  private record Term<R extends PartyRuntime<?>>(
      Database database, KafkaConnection connection, R runtime, KafkaShell shell) {
    void end() {
      try (database;
          connection;
          runtime) {
        shell.close();
      }
    }
  }

  private final Role<R> role;
  private final LedgerHome home;
  private final PartyKeyStore keyStore;
  private final Clock clock;
  private final Thread supervisor;
  private final PartyCounters earlierTerms = new PartyCounters();

  private volatile @Nullable Term<R> term;

  /** Why there is no term. */
  private volatile ZephException obstacle;

  private volatile @Nullable UnavailableException keyStoreOutage;
  private volatile boolean closing;
  private boolean ledgerSeen;
  private long tidyAt = System.nanoTime();
  private long prefetchAt = System.nanoTime();

  /** Takes over the home, and closes it if it can start neither as the party nor as a standby. */
  public RunningParty(Role<R> role, LedgerHome home, PartyKeyStore keyStore, Clock clock) {
    this.role = role;
    this.home = home;
    this.keyStore = keyStore;
    this.clock = clock;
    obstacle = standby("another process holds the ledger " + home);
    try {
      home.tryOpen().ifPresent(this::beginTerm);
    } catch (RuntimeException e) {
      home.close();
      throw e;
    }
    supervisor = new Thread(this::supervise, "zeph-" + role.name() + "-supervisor");
    if (home.isShared() || keyStore.isRemote()) {
      supervisor.start();
    }
  }

  /** Throws {@link UnavailableException} unless it holds the ledger and reaches its keys. */
  public R runtime() {
    return held().runtime();
  }

  /** Throws as {@link #runtime} does. */
  public KafkaShell shell() {
    return held().shell();
  }

  /** Returns at once. */
  public PartyHealth health() {
    Term<R> current = term;
    if (current == null) {
      return PartyHealth.IDLE.with(closing ? new ZephException(stopped()) : obstacle);
    }
    PartyHealth health = current.shell().health();
    return closing
        ? health
        : current
            .database()
            .outage()
            .or(() -> Optional.ofNullable(keyStoreOutage))
            .map(health::with)
            .orElse(health);
  }

  /** Of all terms together. */
  public PartyCounters counters() {
    PartyCounters total = new PartyCounters();
    synchronized (earlierTerms) {
      total.addAll(earlierTerms);
      Optional.ofNullable(term).ifPresent(current -> total.addAll(current.runtime().counters()));
    }
    return total;
  }

  /** Returns once the brokers have the commit. */
  public void addRevocationList(String pem) {
    PemInput.revocationLists(pem).forEach(list -> runtime().addRevocations(list, clock.millis()));
    shell().awaitOutbox();
  }

  public List<Expiry> expiries() {
    return runtime().expiries(clock.millis());
  }

  /** Ends a suspension, and returns once the brokers have the commit. */
  public void confirmAll() {
    runtime().confirmAll(clock.millis());
    shell().awaitOutbox();
  }

  @Override
  public void close() {
    closing = true;
    supervisor.interrupt();
    try (home) {
      try {
        supervisor.join();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      Optional.ofNullable(term).ifPresent(Term::end);
    }
  }

  private Term<R> held() {
    Term<R> current = term;
    if (current != null) {
      current.database().requireHeld();
      UnavailableException outage = keyStoreOutage;
      if (outage != null && !closing) {
        // A change could be stored, but not witnessed.
        throw refusal(outage);
      }
      return current;
    }
    if (closing) {
      throw new IllegalStateException(stopped());
    }
    throw refusal(obstacle);
  }

  private static UnavailableException refusal(ZephException cause) {
    return new UnavailableException(
        cause instanceof UnavailableException known ? known.reason() : Reason.LEDGER_UNAVAILABLE,
        String.valueOf(cause.getMessage()),
        cause);
  }

  private void supervise() {
    while (!closing) {
      Duration pause = POLL;
      try {
        Term<R> current = term;
        if (current == null) {
          standBy();
        } else if (current.database().isLost()) {
          endTerm(current);
        } else {
          watchKeyStore(current);
        }
      } catch (RuntimeException e) {
        if (term == null && !closing) {
          report(e instanceof ZephException known ? known : new ZephException(e.toString(), e));
        }
        LOG.debug("The {} tries again", role.name(), e);
        pause = AFTER_FAILURE;
      }
      try {
        Thread.sleep(pause.toMillis());
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  private void standBy() {
    // A process that could not answer must leave the ledger to one that can.
    keyStore.check();
    ledgerSeen = ledgerSeen || home.exists();
    Optional<Database> free = home.tryOpen();
    if (free.isPresent()) {
      if (obstacle instanceof UnavailableException known && known.reason() == Reason.STANDBY) {
        obstacle = standby("it is taking over the ledger " + home);
      }
      beginTerm(free.get());
      LOG.warn("This {} has taken over the ledger {}", role.name(), home);
      return;
    }
    if (System.nanoTime() - prefetchAt >= 0) {
      home.peek(role.tenants()::wrappedSeeds).ifPresent(all -> keyStore.prefetch(() -> all));
      prefetchAt = System.nanoTime() + PREFETCH_EVERY.toNanos();
    }
    report(standby("another process holds the ledger " + home));
  }

  private void beginTerm(Database database) {
    KafkaConnection connection = role.connect().get();
    try {
      if (ledgerSeen && !database.isUsed()) {
        // With no owners, or with new keys, it would seem healthy.
        throw new ZephException("the ledger " + home + " is gone: stop, and restore a backup");
      }
      R runtime = role.open().apply(database, connection);
      ledgerSeen = true;
      KafkaShell shell = KafkaShell.start(runtime, connection.brokers(), clock);
      term = new Term<>(database, connection, runtime, shell);
    } catch (RuntimeException e) {
      try (database;
          connection) {
        throw e;
      }
    }
  }

  private void endTerm(Term<R> current) {
    report(current.database().outage().orElseThrow());
    synchronized (earlierTerms) {
      earlierTerms.addAll(current.runtime().counters());
      term = null;
    }
    keyStoreOutage = null;
    current.end();
  }

  /** An idle party would not notice by itself, nor renew its login. */
  private void watchKeyStore(Term<R> current) {
    try {
      keyStore.check();
    } catch (UnavailableException e) {
      if (keyStoreOutage == null && !closing) {
        LOG.warn("The {} releases nothing meanwhile: {}", role.name(), e.getMessage());
      }
      keyStoreOutage = e;
      throw e;
    }
    keyStoreOutage = null;
    if (keyStore.isRemote() && System.nanoTime() - tidyAt >= 0) {
      current.runtime().finishErasures();
      tidyAt = System.nanoTime() + FINISH_ERASURES_EVERY.toNanos();
    }
  }

  private void report(ZephException cause) {
    if (!Objects.equals(cause.getMessage(), obstacle.getMessage())) {
      LOG.warn("The {} is not active: {}", role.name(), cause.getMessage());
    }
    obstacle = cause;
  }

  private UnavailableException standby(String detail) {
    return new UnavailableException(
        Reason.STANDBY, "this " + role.name() + " is a standby: " + detail, null);
  }

  private String stopped() {
    return "the " + role.name() + " has stopped";
  }
}
