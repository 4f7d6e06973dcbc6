package io.zeph.controller.internal;

import io.zeph.controller.internal.ledger.Database;
import io.zeph.controller.internal.ledger.Ledger;
import io.zeph.controller.internal.ledger.Outbox;
import io.zeph.controller.internal.ledger.Positions;
import io.zeph.controller.internal.owner.Registry;
import io.zeph.controller.internal.round.Rounds;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Topics;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The privacy controllers of many owners, as one state machine without Kafka. Each call is one
 * transaction, which is on disk before the call returns anything to send. Thread-safe.
 *
 * <pre>
 * state of a stream's window   on                            next state   sends
 * none                         REQUEST that fails a check    none         READY with a refusal
 * none                         REQUEST, reserved or too early deferred *   READY, deferred
 * none, deferred               REQUEST, or room is freed     reserved *   READY
 * deferred, reserved           a change that fails a check   none *       READY with a refusal
 * deferred, reserved           MEMBERS without it, RETIRE    none *
 * reserved                     MEMBERS that fails a check    none *       READY with a refusal
 * reserved                     MEMBERS with it               answered *   TOKEN
 * answered                     the same MEMBERS              answered     the same bytes
 * answered                     other MEMBERS                 answered     READY with a refusal
 *                                                            (* durable)
 * </pre>
 *
 * <p>Whoever drives it sends what {@link #process} returns and then the {@link #outbox}, and only
 * then calls {@link #advance} and {@link #delivered}. After a crash or an exception, it feeds the
 * messages from {@link #positions} on once more.
 */
public final class Host implements AutoCloseable {
  private static final long CLEAN_UP_EVERY_MILLIS = 5_000;

  /** How much a host holds. */
  public record Size(int owners, int streams, int plans, int openWindows) {}

  private final Context context;
  private final Ledger ledger;
  private final Positions positions;
  private @Nullable HostState state;
  private long cleanedAt;
  private boolean closed;

  private Host(Context context) {
    this.context = context;
    this.ledger = context.ledger();
    this.positions = new Positions(ledger);
    this.cleanedAt = context.now();
  }

  /** Reads the ledger and fences off any earlier host on it. The caller closes the database. */
  public static Host open(Database database, HostSettings settings, SecureRandom random, long now) {
    Host host = new Host(new Context(settings, new Ledger(database), random, now));
    host.apply(now, registry -> {});
    return host;
  }

  /** Takes messages of the requests topic, perhaps none, and returns the replies to send. */
  public synchronized List<Outgoing> process(List<byte[]> messages, long now) {
    context.setTime(now);
    try {
      Rounds rounds = state().rounds();
      messages.forEach(rounds::receive);
      boolean due = Math.abs(now - cleanedAt) >= CLEAN_UP_EVERY_MILLIS;
      if (due) {
        rounds.cleanUp();
        cleanedAt = now;
      }
      List<Outgoing> replies = rounds.finishBatch();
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

  /** Takes a short step that makes later answers quicker, and says if there are more to take. */
  public synchronized boolean workAhead() {
    return state().rounds().workAhead();
  }

  /** Tidies the ledger's files in a quiet moment, so that no commit has to. */
  public synchronized void checkpoint() {
    requireOpen();
    ledger.checkpoint();
  }

  /** Changes owners, streams or schemas, all or not at all. */
  public synchronized <T> T change(long now, Function<Registry, T> change) {
    context.setTime(now);
    T result = transact(() -> change.apply(state().registry()));
    write(() -> state().owners().destroyErasedKeys());
    return result;
  }

  /** A {@link #change} without a result. */
  public void apply(long now, Consumer<Registry> change) {
    change(
        now,
        registry -> {
          change.accept(registry);
          return true;
        });
  }

  public synchronized <T> T inspect(long now, Function<Reports, T> question) {
    context.setTime(now);
    return question.apply(state().reports());
  }

  /** Adds a revocation list in DER. It is not stored. */
  public synchronized void addRevocations(Bytes list, long now) {
    context.setTime(now);
    context.addRevocations(list);
    write(() -> state().rounds().recheckAll());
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

  /** The partitions of the requests topic in which this host's controllers are addressed. */
  public synchronized Set<Integer> requestPartitions(int partitions) {
    return state().owners().all().stream()
        .map(owner -> Topics.requestPartition(owner.id(), partitions))
        .collect(Collectors.toCollection(TreeSet::new));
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

  /** Writes nothing, so a simulation may close a host in place of a crash. */
  @Override
  public synchronized void close() {
    discardState();
    closed = true;
  }

  private void write(Runnable writes) {
    transact(
        () -> {
          writes.run();
          return true;
        });
  }

  /** Bad input is found before the first change, and so costs no reload. */
  private <T> T transact(Supplier<T> work) {
    requireOpen();
    try {
      T result = work.get();
      ledger.commit();
      return result;
    } catch (RuntimeException | Error e) {
      if (ledger.isWriting() || !(e instanceof InvalidInputException)) {
        discardState();
      }
      throw e;
    }
  }

  private HostState state() {
    if (state == null) {
      state = transact(() -> HostState.load(context));
    }
    return state;
  }

  /** Memory may be ahead of a transaction that failed, so the next call reads the ledger anew. */
  private void discardState() {
    ledger.rollback();
    if (state != null) {
      state.plans().close();
      state = null;
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the controller is closed");
    }
  }
}
