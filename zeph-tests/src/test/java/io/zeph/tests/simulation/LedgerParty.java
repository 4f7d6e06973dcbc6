package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.LedgerOutbox;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartyRuntime;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.revocation.Notice;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A host of controllers or a trustee. A step is one batch, driven as its Kafka shell does. */
abstract class LedgerParty<S extends PartyRuntime<?>> extends Party {
  private static final long POLL_MILLIS = 5000;

  /** Once the last window is over, little falls due with time. */
  private static final long IDLE_POLL_MILLIS = 14_000;

  private static final long CONFIRM_WITHIN_MILLIS = 15_000;

  final Stage stage;
  final Storage storage;
  S host;
  private final List<byte[]> inbox;
  private final Consumer<byte[]> audit;
  private final RevocationAudit revocations;
  private final Set<Bytes> answers = new HashSet<>();
  private int position;
  private int backlog;
  private boolean behind;
  private boolean checked;
  private long polledAt;
  private long latestClock;
  private long publishedCommits;
  private boolean suspended;
  private boolean mayRepeat;
  private boolean knowsRevocation;
  private Runnable lastRollback;

  LedgerParty(
      String name, Stage stage, Cast.Site site, List<byte[]> inbox, Consumer<byte[]> audit) {
    super(name, stage.scheduler());
    this.stage = stage;
    this.inbox = inbox;
    this.audit = audit;
    revocations = new RevocationAudit(stage);
    storage = new Storage(stage.cast(), site);
    start();
  }

  abstract S open(long now);

  abstract boolean crashesBeforeSend();

  abstract boolean crashesAfterBatch();

  /** Whether the ledger that was just put back has found that it lost commits. */
  boolean reportsLoss() {
    return host.suspension().isPresent();
  }

  /** Runs once a ledger that was put back claims to be whole. */
  void checkCaughtUp() {}

  /** Runs when a suspension begins. */
  void trySuspension() {}

  /** Runs before a suspension is lifted. */
  void reconcile() {}

  boolean isUp() {
    return host != null;
  }

  /** Whether owners can have anything done but confirm their streams. */
  boolean isReachable() {
    return isUp() && !suspended;
  }

  @Override
  long dueAt() {
    long pause = polledAt < scheduler.horizon ? POLL_MILLIS : IDLE_POLL_MILLIS;
    return !isUp() || behind || checked || position < inbox.size()
        ? 0
        : polledAt + pause + clock() - scheduler.now();
  }

  @Override
  void step() {
    if (!isUp()) {
      start();
    }
    polledAt = scheduler.now();
    checked = false;
    int end = Math.min(inbox.size(), position + 1 + dice.below(8));
    Runnable resetWitness =
        scheduler.has(Fault.CRASHED_IN_COMMIT) ? storage.rememberWitness() : null;
    // As its shell says while it reads what piled up during an outage.
    behind = backlog > position;
    host.setBehind(behind);
    List<OutgoingRecord> replies = host.decide(inbox.subList(position, end), readClock());
    if (host.committed() > publishedCommits
        && scheduler.strikes(Fault.CRASHED_IN_COMMIT, 0.25, this)) {
      crashInCommit(replies, resetWitness);
      return;
    }
    publish();
    inspect(replies);
    knowsRevocation |= holdsRevocation(inbox.subList(position, end));
    if (!replies.isEmpty() && crashesBeforeSend()) {
      replies.subList(0, dice.below(replies.size())).forEach(stage.network()::fromController);
      crash();
      return;
    }
    replies.forEach(stage.network()::fromController);
    deliverOutbox();
    if (dice.below(2) == 0) {
      host.workAhead();
    }
    if (end > position) {
      host.advance(Map.of(0, (long) end));
      position = end;
      if (crashesAfterBatch()) {
        crash();
      }
    }
  }

  /** Takes a copy, and returns what puts it back. */
  final Runnable backUp(Fault fault) {
    scheduler.note("%s is copied", this);
    Storage.Copy copy = storage.copy();
    lastRollback = () -> putBack(copy, fault);
    return lastRollback;
  }

  /** As an operator does, who tells only this party. */
  final void revoke(Cast.Person owner) {
    stage.oracle().revoke(owner);
    host.addRevocations(stage.cast().revocationOf(owner), readClock());
    knowsRevocation = true;
    deliverOutbox();
  }

  final boolean knowsRevocation() {
    return knowsRevocation;
  }

  final void stayAway(long millis) {
    stop();
    pauseFor(millis);
  }

  /** Whether a stream's part in a window depends on this party. */
  abstract boolean actsFor(Oracle.Source stream);

  /** Kafka's retention takes the oldest entries. */
  final void expireJournal() {
    scheduler.hit(Fault.JOURNAL_EXPIRED, this);
    storage.hide(0, dice.between(0, storage.journal.end()));
  }

  void stop() {
    if (isUp()) {
      host.close();
      host = null;
    }
  }

  final void start() {
    scheduler.note("%s starts", this);
    host = open(readClock());
    host.runChecksOn(this::runCheck);
    publish();
    position = host.positions().getOrDefault(0, 0L).intValue();
    backlog = inbox.size();
  }

  /** The latest time that it has ever acted on. */
  final long latestClock() {
    return latestClock;
  }

  final long readClock() {
    latestClock = Math.max(latestClock, clock());
    return clock();
  }

  final void deliverOutbox() {
    publish();
    List<LedgerOutbox.Entry> entries = host.outbox();
    entries.forEach(entry -> checkSilence(entry.message()));
    entries.forEach(entry -> stage.network().fromController(entry.message()));
    if (!entries.isEmpty()) {
      host.delivered(entries.get(entries.size() - 1).id());
    }
  }

  /** A check dies with its process, and one that ends wakes the party. */
  private void runCheck(Runnable check) {
    if (!scheduler.strikes(Fault.CHECK_SLOW, 0.7, this)) {
      check.run();
      return;
    }
    S running = host;
    long end = scheduler.now() + dice.between(1, dice.pick(List.of(100, 4000, 40_000, 40_000)));
    beBusyUntil(end);
    stage
        .network()
        .at(
            end,
            () -> {
              if (running.equals(host)) {
                scheduler.note("%s ends a check", this);
                check.run();
                checked = true;
              }
            });
    scheduler.within(
        end - scheduler.now() - 1,
        () -> {
          if (running.equals(host) && scheduler.strikes(Fault.CRASHED_IN_CHECK, 0.5, this)) {
            crash();
          }
        });
  }

  private static boolean holdsRevocation(List<byte[]> messages) {
    return messages.stream()
        .anyMatch(
            each ->
                Notice.FORMAT.matches(each) && Notice.FORMAT.decode(each) instanceof Notice.Part);
  }

  private void publish() {
    host.publish();
    publishedCommits = host.committed();
  }

  /** The audit sees a token when it is committed, whether or not it ever leaves. */
  private void inspect(List<OutgoingRecord> replies) {
    Stream.concat(replies.stream(), host.outbox().stream().map(LedgerOutbox.Entry::message))
        .filter(message -> message.topic().equals(stage.cast().topics.replies()))
        .forEach(
            message -> {
              checkSilence(message);
              byte[] bytes = message.value().toArray();
              audit.accept(bytes);
              if (Wire.givesAway(bytes) && answers.add(message.value()) && knowsRevocation) {
                revocations.onNewAnswer(bytes);
              }
            });
  }

  private void checkSilence(OutgoingRecord message) {
    byte[] bytes = message.value().toArray();
    Invariant.RESTORE_KEEPS_CONSENT.require(
        !suspended || !Wire.givesAway(bytes) || (mayRepeat && answers.contains(message.value())),
        () -> "%s is suspended, and sends %s".formatted(this, Trace.of(bytes)));
  }

  /** It falls before or after the witness, and before the journal. */
  private void crashInCommit(List<OutgoingRecord> replies, Runnable resetWitness) {
    stop();
    if (dice.chance(0.5)) {
      resetWitness.run();
    }
    if (lastRollback != null && dice.chance(0.5)) {
      storage.loseUnsent();
      lastRollback.run();
    } else {
      start();
      Invariant.RESTORE_KEEPS_CONSENT.require(
          suspended || host.suspension().isEmpty(), () -> "a crash has suspended " + this);
      inspect(replies);
    }
  }

  private void putBack(Storage.Copy copy, Fault fault) {
    Storage.Rollback kind = dice.pick(storage.detectable());
    scheduler.hit(fault, this + ": " + kind);
    stop();
    storage.putBack(copy, kind);
    if (kind != Storage.Rollback.FOLDER && scheduler.strikes(Fault.JOURNAL_CUT, 0.7, this)) {
      long end = storage.journal.end();
      long from = Math.max(0, end - 1 - dice.below(6));
      storage.hide(from, dice.chance(0.5) ? end : from + 1);
    }
    // The rule for a broken chain rests on the clock: it must not be behind a time it has shown.
    setClockError(Math.max(clock(), latestClock) - scheduler.now());
    long needed = publishedCommits;
    start();
    boolean loss = reportsLoss();
    scheduler.count("%s %s".formatted(kind, loss ? "suspends" : "catches up"));
    Invariant.ROLLBACK_IS_NOTICED.require(
        loss || host.committed() >= needed,
        () -> "%s goes on from commit %d of %d".formatted(this, host.committed(), needed));
    Invariant.RESTORE_KEEPS_CONSENT.require(
        !loss || !storage.isWhole(), () -> this + " could catch up, and is suspended");
    // Answers are not in the journal. After a loss, the party closes all that it may have answered.
    stage
        .mishaps()
        .add(
            "a restore",
            this::actsFor,
            loss
                ? Math.max(latestClock, scheduler.now() + CONFIRM_WITHIN_MILLIS)
                    + TimeBounds.CLOCK_SKEW_MILLIS
                : scheduler.now());
    if (loss) {
      knowsRevocation = holdsRevocation(inbox.subList(0, position));
    }
    // A copy that catches up with a suspension still holds answers of the line that led to it.
    mayRepeat = suspended;
    if (loss && !suspended) {
      suspended = true;
      trySuspension();
      scheduler.within(CONFIRM_WITHIN_MILLIS, this::confirm);
    } else if (!suspended) {
      checkCaughtUp();
    }
  }

  private void confirm() {
    if (!isUp()) {
      start();
    }
    scheduler.note("%s is confirmed", this);
    suspended = false;
    reconcile();
    host.confirmAll(readClock());
    deliverOutbox();
  }

  private void crash() {
    stop();
    pause();
  }
}
