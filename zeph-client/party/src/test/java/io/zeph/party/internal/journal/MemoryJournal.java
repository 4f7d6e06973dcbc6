package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Bytes;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A journal topic of one partition, for tests and simulations. */
public final class MemoryJournal implements JournalLog {
  private record Stored(String ledger, Bytes value) {}

  private final NavigableMap<Long, Stored> records = new TreeMap<>();
  private final boolean keeps;
  private long end;

  public MemoryJournal() {
    this(true);
  }

  private MemoryJournal(boolean keeps) {
    this.keeps = keeps;
  }

  /** One whose records expire at once. */
  public static JournalLog forgetful() {
    return new MemoryJournal(false);
  }

  @Override
  public synchronized long append(String ledger, List<Bytes> values) {
    for (Bytes value : values) {
      if (keeps) {
        records.put(end, new Stored(ledger, value));
      }
      end++;
    }
    return end - 1;
  }

  @Override
  public synchronized long end(String ledger) {
    return end;
  }

  @Override
  public synchronized void read(String ledger, long from, long until, Reader reader) {
    records
        .subMap(from, until)
        .forEach(
            (offset, stored) -> {
              if (stored.ledger().equals(ledger)) {
                reader.accept(offset, stored.value().toArray());
              }
            });
  }

  /** The offset that the next record would get. */
  public synchronized long end() {
    return end;
  }

  /** Loses the records from one offset until before another, as retention or a liar would. */
  public synchronized void drop(long from, long until) {
    records.subMap(from, until).clear();
  }

  public synchronized MemoryJournal copy() {
    MemoryJournal copy = new MemoryJournal(keeps);
    copy.records.putAll(records);
    copy.end = end;
    return copy;
  }
}
