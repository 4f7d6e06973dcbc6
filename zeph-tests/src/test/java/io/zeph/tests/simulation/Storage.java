package io.zeph.tests.simulation;

import io.zeph.party.internal.journal.MemoryJournal;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.runtime.PartySettings;
import java.util.List;
import java.util.stream.Stream;

/** A party's ledger, key store and journal, each of which can go back in time. */
final class Storage {
  /** What is put back. */
  enum Rollback {
    /** A marked copy of the ledger. */
    BACKUP,
    /** The same, with a key store that has never had a witness. */
    BACKUP_WITHOUT_WITNESS,
    /** The ledger's file alone. */
    LEDGER,
    /** The ledger's file and the key store. */
    FOLDER
  }

  record Copy(LedgerImage ledger, MemoryKeyStore keys) {}

  final Database database;
  final MemoryJournal journal = new MemoryJournal();
  private final Cast cast;
  private MemoryKeyStore keys;
  private Ledger reader;
  private boolean whole = true;
  private long hiddenUntil;

  Storage(Cast cast, Cast.Site site) {
    this.cast = cast;
    database = site.database();
    keys = cast.newKeyStore();
    reader = site.start().writeTo(database, false);
  }

  PartySettings settings(Scheduler run) {
    return cast.settingsWith(keys, run.has(Fault.SHORT_RETENTION));
  }

  /** Whether witness and journal are sure to lead from every copy to the newest commit. */
  boolean isWhole() {
    return whole;
  }

  Copy copy() {
    return new Copy(LedgerImage.of(reader), keys.copy());
  }

  /** A rollback of ledger, witness and journal together is beyond the rules. */
  List<Rollback> detectable() {
    return Stream.of(Rollback.values())
        .filter(kind -> kind != Rollback.FOLDER || hiddenUntil < journal.end())
        .toList();
  }

  void putBack(Copy copy, Rollback kind) {
    reader = copy.ledger().writeTo(database, kind.name().startsWith("BACKUP"));
    if (kind == Rollback.FOLDER) {
      keys = copy.keys().copy();
    } else if (kind == Rollback.BACKUP_WITHOUT_WITNESS) {
      keys = cast.newKeyStore();
      whole = false;
    }
  }

  /** Takes entries out of the journal, from one offset until before another. */
  void hide(long from, long until) {
    journal.drop(from, until);
    hiddenUntil = Math.max(hiddenUntil, until);
    whole = false;
  }

  /** Returns what undoes the next commit's write to the witness, as if a crash came before it. */
  Runnable rememberWitness() {
    String id = reader.query("SELECT id FROM chain", row -> row.getString(1)).get(0);
    byte[] before = keys.read(id).orElseThrow();
    return () -> keys.compareAndSet(id, keys.read(id).orElseThrow(), before);
  }

  /** Notes that the newest commit will never reach the journal. */
  void loseUnsent() {
    whole = false;
  }
}
