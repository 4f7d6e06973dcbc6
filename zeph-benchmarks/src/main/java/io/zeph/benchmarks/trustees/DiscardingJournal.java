package io.zeph.benchmarks.trustees;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.journal.JournalLog;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A journal whose records expire at once. Benchmarks restore nothing. */
public final class DiscardingJournal implements JournalLog {
  private final AtomicLong end = new AtomicLong();

  @Override
  public long append(String ledger, List<Bytes> records) {
    return end.addAndGet(records.size()) - 1;
  }

  @Override
  public long end(String ledger) {
    return end.get();
  }

  @Override
  public void read(String ledger, long from, long until, Reader reader) {}
}
