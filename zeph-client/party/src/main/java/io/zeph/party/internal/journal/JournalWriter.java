package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Bytes;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes entries to the journal, one at a time. If two copies of a ledger write the same number,
 * the later finds the other's entry before its own, and stops. This works even if the witness was
 * copied too, or there is none.
 */
final class JournalWriter {
  /** The journal has all entries up to a number, and before an offset no later one. */
  record Progress(long number, long offset) {}

  private final JournalLog log;
  private final EntryCodec entries;
  private volatile Progress progress;

  JournalWriter(JournalLog log, EntryCodec entries, Progress progress) {
    this.log = log;
    this.entries = entries;
    this.progress = progress;
  }

  Progress progress() {
    return progress;
  }

  /** False if another copy of the ledger was first. */
  boolean write(EntryCodec.Entry entry) {
    List<Bytes> records = entry.records();
    int parts = records.size() - 1;
    if (parts > 0) {
      // Whoever sees a header may take its parts to be there.
      log.append(entries.ledger(), records.subList(0, parts));
    }
    long offset = log.append(entries.ledger(), records.subList(parts, parts + 1));
    // Offsets start again in a topic that was made anew.
    long from = offset < progress.offset() ? 0 : progress.offset();
    if (offset - from != parts && hasRival(entry.head(), from, offset)) {
      return false;
    }
    progress = new Progress(entry.number(), offset + 1);
    return true;
  }

  private boolean hasRival(ChainHead own, long from, long until) {
    List<ChainHead> found = new ArrayList<>();
    log.read(
        entries.ledger(),
        from,
        until,
        (offset, record) ->
            entries
                .header(record)
                .filter(header -> header.number() >= own.number())
                .ifPresent(
                    header -> found.add(new ChainHead(header.number(), EntryCodec.hash(record)))));
    // An earlier try may have got through, and then counts.
    return !found.isEmpty()
        && (!found.get(0).equals(own)
            || found.stream().anyMatch(head -> head.number() > own.number()));
  }
}
