package io.zeph.party.internal.journal;

import io.zeph.crypto.internal.Bytes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads the headers of one ledger's entries from the journal, from some commit number on. */
final class JournalScan {
  private final Map<ChainHead, ChainHead> parents = new HashMap<>();
  private final Map<ChainHead, List<Bytes>> parts = new HashMap<>();

  /** Of two entries with one number or parent, the first counts: the other's writer has stopped. */
  private final NavigableMap<Long, ChainHead> firstByNumber = new TreeMap<>();

  private final Map<ChainHead, ChainHead> firstChildren = new HashMap<>();
  private final long from;
  private final long end;

  JournalScan(JournalLog log, EntryCodec entries, long offset, long leastNumber) {
    end = log.end(entries.ledger());
    from = offset > end ? 0 : offset;
    log.read(
        entries.ledger(),
        from,
        end,
        (at, record) ->
            entries
                .header(record)
                .filter(header -> header.number() >= leastNumber)
                .ifPresent(
                    header -> {
                      ChainHead head = new ChainHead(header.number(), EntryCodec.hash(record));
                      parents.put(head, header.parent());
                      parts.put(head, header.parts());
                      firstByNumber.putIfAbsent(head.number(), head);
                      firstChildren.putIfAbsent(header.parent(), head);
                    }));
  }

  long from() {
    return from;
  }

  long end() {
    return end;
  }

  Optional<ChainHead> newest() {
    return Optional.ofNullable(firstByNumber.lastEntry()).map(Map.Entry::getValue);
  }

  /** The hashes of an entry's parts. */
  List<Bytes> partsOf(ChainHead head) {
    return parts.getOrDefault(head, List.of());
  }

  Optional<ChainHead> numbered(long number) {
    return Optional.ofNullable(firstByNumber.get(number));
  }

  /** The entries after one head up to another, found backwards by hash. Empty if one is lacking. */
  Optional<List<ChainHead>> path(ChainHead start, ChainHead target) {
    Deque<ChainHead> path = new ArrayDeque<>();
    ChainHead at = target;
    for (; at != null && at.number() > start.number(); at = parents.get(at)) {
      path.addFirst(at);
    }
    return start.equals(at) ? Optional.of(List.copyOf(path)) : Optional.empty();
  }

  /** The entries that follow a head without a gap. */
  List<ChainHead> successors(ChainHead start) {
    return Stream.iterate(firstChildren.get(start), Objects::nonNull, firstChildren::get).toList();
  }
}
