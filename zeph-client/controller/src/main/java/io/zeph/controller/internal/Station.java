package io.zeph.controller.internal;

import io.zeph.controller.internal.ledger.Ledger;
import io.zeph.controller.internal.ledger.Outbox;
import io.zeph.controller.internal.ledger.Positions;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a host of controllers and a trustee have in common: they answer the transformer from one
 * ledger. Each call is one transaction, which is on disk before the call returns anything to send.
 * Thread-safe.
 *
 * <p>Whoever drives it sends what {@link #process} returns and then the {@link #outbox}, and only
 * then calls {@link #advance} and {@link #delivered}. After a crash or an exception, it feeds the
 * messages from {@link #positions} on once more.
 */
public abstract class Station<S extends Station.State> implements AutoCloseable {
  private static final long CLEAN_UP_EVERY_MILLIS = 5_000;

  /** How much it holds. */
  public record Size(int owners, int streams, int plans, int openWindows) {}

  /** All that is held in memory. It can always be read again from the ledger. */
  public interface State {
    /** Takes any bytes. */
    void receive(byte[] message);

    /** Decides what is waiting, and hands over all replies since the last call. */
    List<Outgoing> finishBatch();

    /** Does what falls due with time. */
    void cleanUp();

    /** Takes back what no longer holds, after a revocation. */
    void recheckAll();

    Size size();

    void close();
  }

  final Context context;
  private final String role;
  private final Ledger ledger;
  private final Positions positions;
  private @Nullable S state;
  private long cleanedAt;
  private boolean closed;

  Station(Context context, String role) {
    this.context = context;
    this.role = role;
    this.ledger = context.ledger();
    this.positions = new Positions(ledger);
    this.cleanedAt = context.now();
  }

  /** Runs inside a transaction. */
  abstract S load();

  /** The partitions of its topic that it must read. */
  public abstract Set<Integer> requestPartitions(int partitions);

  /** What messages call it. */
  public String role() {
    return role;
  }

  /** Takes messages of its topic, perhaps none, and returns the replies to send. */
  public synchronized List<Outgoing> process(List<byte[]> messages, long now) {
    context.setTime(now);
    try {
      S current = state();
      messages.forEach(current::receive);
      boolean due = Math.abs(now - cleanedAt) >= CLEAN_UP_EVERY_MILLIS;
      if (due) {
        current.cleanUp();
        cleanedAt = now;
      }
      List<Outgoing> replies = current.finishBatch();
      if (due || ledger.isWriting()) {
        positions.save();
      }
      ledger.commit();
      return replies;
    } catch (RuntimeException | Error e) {
      discardState();
      throw e;
    }
  }

  /** Tidies the ledger's files in a quiet moment, so that no commit has to. */
  public synchronized void checkpoint() {
    requireOpen();
    ledger.checkpoint();
  }

  /** Takes a short step that makes later answers quicker, and says if there are more to take. */
  public boolean workAhead() {
    return false;
  }

  /** Adds a revocation list in DER. It is not stored. */
  public synchronized void addRevocations(Bytes list, long now) {
    context.setTime(now);
    context.addRevocations(list);
    write(() -> state().recheckAll());
  }

  /** Annotations, and answers that take back an earlier one, in the order in which to send them. */
  public synchronized List<Outbox.Entry> outbox() {
    return context.outbox().pending();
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

  /** Says that all replies to earlier messages were sent. A later transaction stores it. */
  public synchronized void advance(Map<Integer, Long> nextOffsets) {
    positions.advance(nextOffsets);
  }

  /** Stores at once where reading starts in new partitions. */
  public synchronized void follow(Map<Integer, Long> firstOffsets) {
    positions.advance(firstOffsets);
    write(positions::save);
  }

  public synchronized void backUp(Path file) {
    requireOpen();
    ledger.backUp(file);
  }

  public synchronized Size size() {
    return state().size();
  }

  /** Why every request is refused, if the service's certificate or the issuer's word has lapsed. */
  public synchronized Optional<String> distrust() {
    try {
      context.verify(context.service().certificate(), Role.SERVICE);
      return Optional.empty();
    } catch (UntrustedException e) {
      return Optional.of("the service's certificate is refused: " + e.getMessage());
    }
  }

  public Counters counters() {
    return context.counters();
  }

  /** Writes nothing, so a simulation may close it in place of a crash. */
  @Override
  public synchronized void close() {
    discardState();
    closed = true;
  }

  final void write(Runnable writes) {
    transact(
        () -> {
          writes.run();
          return true;
        });
  }

  /** Bad input is found before the first change, and so costs no reload. */
  final <T> T transact(Supplier<T> work) {
    requireOpen();
    try {
      T result = work.get();
      ledger.commit();
      return result;
    } catch (RuntimeException | Error e) {
      if (ledger.isWriting()
          || !(e instanceof InvalidInputException || e instanceof PolicyRefusedException)) {
        discardState();
      }
      throw e;
    }
  }

  final S state() {
    if (state == null) {
      state =
          transact(
              () -> {
                pin("deployment", context.settings().topics().deployment());
                pin("role", role);
                return load();
              });
    }
    return state;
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
    if (closed) {
      throw new IllegalStateException("the " + role + " is closed");
    }
  }

  private void pin(String setting, String value) {
    Optional<String> pinned = ledger.setting(setting);
    if (pinned.isEmpty()) {
      ledger.putSetting(setting, value);
    } else if (!pinned.get().equals(value)) {
      throw new InvalidInputException(
          "the ledger belongs to the %s %s, not %s".formatted(setting, pinned.get(), value));
    }
  }
}
