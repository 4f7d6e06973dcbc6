package io.zeph.controller.internal.journal;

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

/** The headers that the journal holds of one ledger, from some number on. */
final class Scan {
  private final Map<Head, Head> parents = new HashMap<>();
  private final Map<Head, List<Bytes>> parts = new HashMap<>();

  /** Of two entries with one number or parent, the first counts: the other's writer has stopped. */
  private final NavigableMap<Long, Head> firstByNumber = new TreeMap<>();

  private final Map<Head, Head> firstChildren = new HashMap<>();
  private final long from;
  private final long end;

  Scan(JournalLog log, Entries entries, long offset, long leastNumber) {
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
                      Head head = new Head(header.number(), Entries.hash(record));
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

  Optional<Head> newest() {
    return Optional.ofNullable(firstByNumber.lastEntry()).map(Map.Entry::getValue);
  }

  /** The hashes of an entry's parts. */
  List<Bytes> partsOf(Head head) {
    return parts.getOrDefault(head, List.of());
  }

  Optional<Head> numbered(long number) {
    return Optional.ofNullable(firstByNumber.get(number));
  }

  /** The entries after one head up to another, found backwards by hash. Empty if one is lacking. */
  Optional<List<Head>> path(Head start, Head target) {
    Deque<Head> path = new ArrayDeque<>();
    Head at = target;
    for (; at != null && at.number() > start.number(); at = parents.get(at)) {
      path.addFirst(at);
    }
    return start.equals(at) ? Optional.of(List.copyOf(path)) : Optional.empty();
  }

  /** The entries that follow a head without a gap. */
  List<Head> successors(Head start) {
    return Stream.iterate(firstChildren.get(start), Objects::nonNull, firstChildren::get).toList();
  }
}
