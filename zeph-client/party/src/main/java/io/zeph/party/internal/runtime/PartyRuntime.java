package io.zeph.party.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.party.internal.journal.CommitChain;
import io.zeph.party.internal.journal.JournalLog;
import io.zeph.party.internal.journal.Recovery;
import io.zeph.party.internal.journal.Tenants;
import io.zeph.party.internal.ledger.ConsumerOffsets;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerOutbox;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.shared.Expiry;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.revocation.TrustExpiries;
import io.zeph.shared.internal.wire.MalformedException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a role's state machine on a ledger, without Kafka. Each call is one transaction, which is on
 * disk, in the witness and in the journal before anything is handed out to be sent. Thread-safe.
 *
 * <p>Whoever drives it sends what {@link #process} returns and then the {@link #outbox}, and only
 * then calls {@link #advance} and {@link #delivered}. After a crash or an exception, it feeds the
 * messages from {@link #positions} on once more.
 */
public abstract class PartyRuntime<S extends PartyRuntime.State> implements AutoCloseable {
  private static final long CLEAN_UP_EVERY_MILLIS = 5_000;

  /** How much the role holds, for health reports. */
  public record Size(int owners, int streams, int plans, int openWindows) {}

  /**
   * What waits to be confirmed, since the ledger may have lost commits.
   *
   * @param streams how many are suspended, or 0 if the party is suspended as a whole
   */
  public record Suspension(int streams, String cause) {
    public boolean isWhole() {
      return streams == 0;
    }
  }

  /** All that is held in memory. It can always be read again from the ledger. */
  public interface State {
    /** Takes any bytes. A {@link MalformedException} is counted, and the message is skipped. */
    void receive(byte[] message);

    /** Decides what is waiting, and hands over all replies since the last call. */
    List<OutgoingRecord> finishBatch();

    /** Writes what has been gathered for the transaction, which is about to be committed. */
    default void beforeCommit() {}

    /** When {@link #finishBatch} next has something to send, without any message. */
    default long dueAt() {
      return Long.MAX_VALUE;
    }

    /** Does what falls due with time. */
    void cleanUp();

    /** Checks again, after a revocation, whatever rests on certificates. */
    void recheckAll();

    Size size();

    /** What runs out besides the configured certificates and lists. */
    List<Expiry> expiries();

    Optional<Suspension> suspension();

    /** Ends the suspension, at an administrator's request. */
    void confirmAll();

    /** The seed of the {@linkplain Tenants tenant} with a key id. */
    Secret seedOf(String keyId);

    void close();
  }

  protected final PartyContext context;
  private final String role;
  private final Ledger ledger;
  private final ConsumerOffsets positions;
  private final CommitChain chain;
  private Recovery recovery;
  private @Nullable S state;
  private long cleanedAt;
  private boolean closed;

  /**
   * Catches up from the journal. The first call of {@link #state} commits that.
   *
   * @param oldestSeed the oldest key that the ledger holds, from which a first journal key is
   *     derived
   */
  protected PartyRuntime(
      PartyContext context,
      String role,
      JournalLog journal,
      Tenants tenants,
      Supplier<Optional<Secret>> oldestSeed) {
    this.context = context;
    this.role = role;
    this.ledger = context.ledger();
    this.positions = new ConsumerOffsets(ledger);
    this.cleanedAt = context.now();
    try {
      pin(context, role);
      chain =
          new CommitChain(
              ledger,
              context.settings().keyStore(),
              journal,
              tenants,
              oldestSeed,
              context.random(),
              context.now());
    } catch (RuntimeException | Error e) {
      ledger.rollback();
      throw e;
    }
    recovery = chain.recovery();
  }

  /** Reads the role's state from the ledger, inside a transaction. */
  protected abstract S load(Recovery recovery);

  /** The partitions of its topic that it must read. */
  public abstract Set<Integer> requestPartitions(int partitions);

  /** What error messages call it. */
  public String role() {
    return role;
  }

  /** Takes messages of its topic, perhaps none, and returns the replies to send. */
  public List<OutgoingRecord> process(List<byte[]> messages, long now) {
    List<OutgoingRecord> replies = decide(messages, now);
    publish();
    return replies;
  }

  /** Returns once the witness and the journal have all commits so far. Other calls go on. */
  public void publish() {
    ledger.requireHeld();
    chain.publish(this);
  }

  /** The number of the newest commit. */
  public synchronized long committed() {
    return chain.committed();
  }

  /** The number up to which the journal has all commits. Returns at once. */
  public long published() {
    return chain.published();
  }

  /** The first half of {@link #process}. Its replies must wait for a {@link #publish}. */
  public synchronized List<OutgoingRecord> decide(List<byte[]> messages, long now) {
    context.setTime(now);
    try {
      requireOpen();
      S current = state();
      messages.forEach(message -> receive(current, message));
      boolean due = Math.abs(now - cleanedAt) >= CLEAN_UP_EVERY_MILLIS;
      if (due) {
        current.cleanUp();
        chain.renewIfDue(now);
        cleanedAt = now;
      }
      List<OutgoingRecord> replies = current.finishBatch();
      current.beforeCommit();
      if (due || ledger.isWriting()) {
        positions.save();
        chain.tidy();
      }
      chain.commit(this::seedOf);
      return replies;
    } catch (RuntimeException | Error e) {
      discardState();
      throw e;
    }
  }

  /** Moves the write-ahead log into the file in a quiet moment, so that no commit has to. */
  public synchronized void checkpoint() {
    requireOpen();
    ledger.checkpoint();
  }

  /** Takes a short step that makes later answers quicker, and says if there are more to take. */
  public boolean workAhead() {
    return false;
  }

  /** Says whether messages that came during an outage will still be unread after the next batch. */
  public synchronized void setBehind(boolean behind) {
    context.setBehind(behind);
  }

  /** Moves the checks of rosters off the calling thread. {@link #decide} takes up their results. */
  public synchronized void runChecksOn(Executor executor) {
    context.setBackground(executor);
  }

  /** Destroys the keys that an outage of the key store has kept an erasure from destroying. */
  public void finishErasures() {}

  /** Moves proving off the calling thread. {@link #decide} takes up each result when it is due. */
  public synchronized void runProofsOn(Executor executor) {
    context.setProvers(executor);
  }

  /** When {@link #decide} should next be called, even if no message has come. */
  public synchronized long dueAt() {
    return state().dueAt();
  }

  /** Says that Kafka deleted some messages of its topic before they were read. */
  public void onLoss() {}

  /** Stores a revocation list in DER, and offers it to the transformer. */
  public synchronized void addRevocations(Bytes list, long now) {
    context.setTime(now);
    context.addRevocations(list);
    write(() -> state().recheckAll());
  }

  /** The messages that are stored until the broker has them, in the order in which to send them. */
  public List<LedgerOutbox.Entry> outbox() {
    List<LedgerOutbox.Entry> entries;
    synchronized (this) {
      entries = context.outbox().pending();
    }
    publish();
    return entries;
  }

  /** The id of the newest entry in the outbox, or 0 if it is empty. */
  public synchronized long newestInOutbox() {
    return context.outbox().newest();
  }

  /** Says that the broker has the outbox up to and including an entry. */
  public synchronized void delivered(long id) {
    write(() -> context.outbox().removeThrough(id));
  }

  /** The next offset to read, by partition. */
  public synchronized Map<Integer, Long> positions() {
    return positions.all();
  }

  /**
   * Says that the replies to all messages before these offsets were sent. A later transaction
   * stores it.
   */
  public synchronized void advance(Map<Integer, Long> nextOffsets) {
    positions.advance(nextOffsets);
  }

  /** Stores at once where reading starts in new partitions. */
  public synchronized void follow(Map<Integer, Long> firstOffsets) {
    positions.advance(firstOffsets);
    write(positions::save);
  }

  public synchronized void backUp(Path file) {
    write(chain::tidy);
    ledger.backUp(file, context.now());
  }

  public synchronized Optional<Suspension> suspension() {
    return state().suspension();
  }

  /** Ends the suspension, at an administrator's request. */
  public synchronized void confirmAll(long now) {
    context.setTime(now);
    write(() -> state().confirmAll());
  }

  public synchronized Size size() {
    return state().size();
  }

  /**
   * Why every request is refused, if the service's certificate is no longer valid or the revocation
   * lists have expired.
   */
  public synchronized Optional<String> distrust() {
    try {
      context.verify(context.service().certificate(), Role.SERVICE);
      return Optional.empty();
    } catch (UntrustedException e) {
      return Optional.of("the service's certificate is refused: " + e.getMessage());
    }
  }

  public synchronized List<Expiry> expiries(long now) {
    requireOpen();
    context.setTime(now);
    List<Expiry> own = state().expiries();
    List<Expiry> configured =
        TrustExpiries.of(
            context.trust(),
            context.service().certificate(),
            context.settings().trusteeCertificates());
    return Stream.concat(configured.stream(), own.stream()).toList();
  }

  public PartyCounters counters() {
    return context.counters();
  }

  /** Writes nothing, so a simulation may close it in place of a crash. */
  @Override
  public synchronized void close() {
    discardState();
    closed = true;
  }

  /** A secret that all copies of this ledger share, and that no tenant's erasure destroys. */
  protected final Secret ledgerSecret(String label) {
    return chain.derive(label);
  }

  protected final void write(Runnable writes) {
    transact(
        () -> {
          writes.run();
          return true;
        });
  }

  /**
   * Commits the work. A failure reloads the state, unless it was bad input before the first write.
   */
  protected final <T> T transact(Supplier<T> work) {
    requireOpen();
    try {
      T result = work.get();
      if (state != null) {
        state.beforeCommit();
      }
      chain.commit(this::seedOf);
      return result;
    } catch (RuntimeException | Error e) {
      if (ledger.isWriting()
          || !(e instanceof InvalidInputException || e instanceof PolicyRefusedException)) {
        discardState();
      }
      throw e;
    }
  }

  protected final S state() {
    if (state != null) {
      return state;
    }
    S loaded = transact(() -> state = load(recovery));
    recovery = Recovery.CURRENT;
    return loaded;
  }

  private void receive(S current, byte[] message) {
    try {
      current.receive(message);
    } catch (MalformedException e) {
      context.counters().add(PartyCounters.Event.MESSAGES_MALFORMED);
    }
  }

  private Secret seedOf(String keyId) {
    return Objects.requireNonNull(state).seedOf(keyId);
  }

  /** Memory may be ahead of a transaction that failed, so the next call reads the ledger anew. */
  private void discardState() {
    ledger.rollback();
    if (state != null) {
      state.close();
      state = null;
    }
  }

  private void requireOpen() {
    ledger.requireHeld();
    if (closed) {
      throw new IllegalStateException("the " + role + " is closed");
    }
    chain.requireRunning();
  }

  /** A ledger serves one deployment in one role. */
  protected static void pin(PartyContext context, String role) {
    pin(context.ledger(), "deployment", context.settings().topics().deployment());
    pin(context.ledger(), Ledger.ROLE, role);
  }

  private static void pin(Ledger ledger, String setting, String value) {
    Optional<String> pinned = ledger.setting(setting);
    if (pinned.isEmpty()) {
      ledger.putSetting(setting, value);
    } else if (!pinned.get().equals(value)) {
      throw new InvalidInputException(
          "the ledger belongs to the %s %s, not %s".formatted(setting, pinned.get(), value));
    }
  }
}
