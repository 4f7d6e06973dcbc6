package io.zeph.party.internal.journal;

import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Backups;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.message.Topics;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares a ledger that is being opened with its witness and its journal, and gives it the commits
 * that it lacks.
 *
 * <p>A witness that was rolled back with the ledger cannot say where the journal ends. The journal
 * is then followed as far as it goes: a server that would cut it short could as well hide all of
 * it, which nothing can detect.
 */
final class CatchUp {
  private static final Logger LOG = LoggerFactory.getLogger(CatchUp.class);

  /**
   * @param highest the largest number that any copy of the ledger is known to have used
   */
  record Outcome(
      Recovery recovery, ChainHead head, long highest, JournalWriter.Progress progress) {}

  private final Ledger ledger;
  private final ChangeCapture changes;
  private final EntryCodec entries;
  private final JournalLog log;
  private final PartyKeyStore keyStore;

  CatchUp(
      Ledger ledger,
      ChangeCapture changes,
      EntryCodec entries,
      JournalLog log,
      PartyKeyStore keyStore) {
    this.ledger = ledger;
    this.changes = changes;
    this.entries = entries;
    this.log = log;
    this.keyStore = keyStore;
  }

  /**
   * @param unsent the entries that the ledger does not know to be in the journal, oldest first
   */
  Outcome run(
      ChainHead own, @Nullable ChainHead witnessed, List<ChainHead> unsent, long offset, long now) {
    boolean expired =
        Backups.takeTime(ledger)
            .filter(made -> now - made > Topics.JOURNAL_RETENTION.toMillis())
            .isPresent();
    boolean backup = Backups.takeMark(ledger);
    long least = unsent.isEmpty() ? own.number() : unsent.get(0).number();
    JournalScan scan = new JournalScan(log, entries, offset, least);
    if (scan.from() > 0 && path(scan, own, witnessed, backup).isEmpty()) {
      scan = new JournalScan(log, entries, 0, least);
    }
    ChainHead target = target(scan, own, witnessed);
    Optional<List<ChainHead>> path = path(scan, own, witnessed, backup);
    boolean restored = backup || !target.equals(own);
    if (restored || path.isEmpty()) {
      // The ledger may hold tenants whose keys have been destroyed since they were last unwrapped.
      keyStore.forget();
    }
    ChainHead reached = replay(scan, own, path.isPresent() ? path.get() : scan.successors(own));

    String loss = null;
    if (restored && (witnessed == null || witnessed.number() < own.number())) {
      loss =
          "the ledger was restored or rolled back, and its key store has no witness of how far it"
              + " had come";
    } else if (expired) {
      loss =
          "the backup is older than the journal's %d days"
              .formatted(Topics.JOURNAL_RETENTION.toDays());
    } else if (reached.number() < target.number()) {
      loss =
          "the journal does not lead from the ledger's commit %d to commit %d"
              .formatted(reached.number(), target.number());
    } else if (path.isEmpty() || (!restored && hasForked(scan, unsent))) {
      loss = "the journal or the witness does not bear out the ledger's commit " + reached.number();
    }

    long published = loss != null || restored ? reached.number() : published(scan, own, unsent);
    return new Outcome(
        new Recovery(restored || loss != null, loss),
        reached,
        target.number(),
        new JournalWriter.Progress(published, scan.end()));
  }

  /** The witness wins a tie, since only one copy can have moved it. */
  private static ChainHead target(JournalScan scan, ChainHead own, @Nullable ChainHead witnessed) {
    ChainHead known = witnessed != null && witnessed.number() >= own.number() ? witnessed : own;
    return scan.newest().filter(head -> head.number() > known.number()).orElse(known);
  }

  /** Empty if the chain is broken. */
  private static Optional<List<ChainHead>> path(
      JournalScan scan, ChainHead own, @Nullable ChainHead witnessed, boolean backup) {
    ChainHead target = target(scan, own, witnessed);
    // The key store may be as old as the backup. A journal that lacks its last commit proves
    // nothing.
    if (backup && target.equals(own) && !scan.numbered(own.number()).equals(Optional.of(own))) {
      return Optional.empty();
    }
    return scan.path(own, target)
        .filter(
            path ->
                witnessed == null
                    || witnessed.number() < own.number()
                    || witnessed.equals(own)
                    || path.contains(witnessed));
  }

  private ChainHead replay(JournalScan scan, ChainHead own, List<ChainHead> path) {
    if (path.isEmpty()) {
      return own;
    }
    JournalReplay replay = new JournalReplay(ledger, changes, entries, keyStore, scan, own, path);
    log.read(entries.ledger(), scan.from(), scan.end(), replay);
    ChainHead reached = replay.reached();
    LOG.warn(
        "The ledger was behind, and has caught up from commit {} to commit {}",
        own.number(),
        reached.number());
    return reached;
  }

  private static boolean hasForked(JournalScan scan, List<ChainHead> unsent) {
    return unsent.stream()
        .anyMatch(head -> !scan.numbered(head.number()).orElse(head).equals(head));
  }

  private static long published(JournalScan scan, ChainHead own, List<ChainHead> unsent) {
    return unsent.stream()
        .filter(head -> scan.numbered(head.number()).isEmpty())
        .findFirst()
        .map(head -> head.number() - 1)
        .orElse(own.number());
  }
}
