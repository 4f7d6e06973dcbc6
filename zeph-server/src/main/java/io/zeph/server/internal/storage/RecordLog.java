package io.zeph.server.internal.storage;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Position;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.StreamMaps;
import io.zeph.shared.internal.message.CipherRecord;

/**
 * Every accepted record, in the order of its stream and its head node. Windows are added up from
 * here, so the order of arrival does not matter and a later query can read the past.
 */
public final class RecordLog implements RecordSource {
  private static final byte PREFIX = 'R';

  /**
   * Where a stream's records end, in the parts of a key. It changes in place, since a new object
   * for each record would live long enough to be copied by the garbage collector.
   */
  private static final class Frontier {

    /** A {@link Position#sortKey}. */
    long position;

    long prefix = -1;
    int counter = Integer.MAX_VALUE;

    /** Whether a record has this very key. Otherwise it is only known that none is later. */
    boolean exact;

    /** Where the records ended before the last was added. */
    long positionBefore = Position.END.sortKey();

    Frontier(long position) {
      this.position = position;
    }

    /** In the order of the keys. */
    int compareTo(Node head) {
      if (position != head.sortKey()) {
        return Long.compare(position, head.sortKey());
      }
      return prefix != head.nonce().prefix()
          ? Long.compareUnsigned(prefix, head.nonce().prefix())
          : Integer.compare(counter, head.nonce().counter());
    }

    void moveTo(Node head) {
      positionBefore = position;
      position = head.sortKey();
      prefix = head.nonce().prefix();
      counter = head.nonce().counter();
      exact = true;
    }

    Position last() {
      return positionOf(position);
    }

    static Position positionOf(long sortKey) {
      return new Position.Bare(sortKey / 2, sortKey % 2 == 1);
    }
  }

  private final StreamMaps.Column<Frontier> frontiers;
  private final Store records;

  public RecordLog(Store records, StreamMaps maps) {
    this.frontiers = maps.newMap();
    this.records = records;
  }

  /** Returns false for a duplicate. */
  public boolean add(CipherRecord record, byte[] bytes) {
    Node head = record.head().node();
    byte[] key = keyOf(record.stream(), head).behind(PREFIX);
    Frontier known = frontiers.get(record.stream());
    if (known == null && isEmptyFrom(record.stream(), key)) {
      known = new Frontier(Position.END.sortKey());
      frontiers.put(record.stream(), known);
      known.moveTo(head);
    } else if (known != null && known.compareTo(head) < 0) {
      known.moveTo(head);
    } else if (records.get(key) != null) {
      return false;
    }
    records.put(key, bytes);
    return true;
  }

  /**
   * Where the stream's other records end, if this one was just added behind them all. Otherwise
   * {@link Position#END}.
   */
  public Position positionBefore(CipherRecord record) {
    Frontier known = frontiers.get(record.stream());
    return known != null && known.compareTo(record.head().node()) == 0
        ? Frontier.positionOf(known.positionBefore)
        : Position.END;
  }

  /**
   * True only if no record ends after the border of a tick. It remembers that, so that the stream's
   * next record needs no look into the store.
   */
  public boolean endsBy(String stream, long tick) {
    Frontier known = frontiers.get(stream);
    if (known == null && isEmptyFrom(stream, before(stream, Position.inside(tick)))) {
      known = new Frontier(Position.border(tick).sortKey());
      frontiers.put(stream, known);
    }
    return known != null && known.position <= Position.border(tick).sortKey();
  }

  /** Whether one of a stream's records ends at the border of a tick. */
  public boolean reaches(String stream, long tick) {
    Frontier known = frontiers.get(stream);
    if (known != null && known.exact && !known.last().isAfterBorder(tick)) {
      return known.last().isBorder(tick);
    }
    boolean[] found = {false};
    records.scan(
        before(stream, Position.border(tick)),
        before(stream, Position.inside(tick)),
        (key, value) -> {
          found[0] = true;
          return false;
        });
    return found[0];
  }

  @Override
  public void read(String stream, long afterTick, long lastTick, Reader reader) {
    Frontier known = frontiers.get(stream);
    if (known == null || known.last().isAfterBorder(afterTick)) {
      read(
          before(stream, Position.inside(afterTick)),
          before(stream, Position.inside(lastTick)),
          reader);
    }
  }

  @Override
  public void readAfter(String stream, Node head, long lastTick, Reader reader) {
    read(
        keyOf(stream, head).and(0).behind(PREFIX),
        before(stream, Position.inside(lastTick)),
        reader);
  }

  private void read(byte[] first, byte[] last, Reader reader) {
    records.scan(first, last, (key, value) -> reader.read(CipherRecord.FORMAT.decodeTagged(value)));
  }

  @Override
  public void delete(String stream, Node head) {
    records.delete(keyOf(stream, head).behind(PREFIX));
  }

  private boolean isEmptyFrom(String stream, byte[] key) {
    boolean[] empty = {true};
    records.scan(key, before(stream, Position.END), (later, value) -> empty[0] = false);
    return empty[0];
  }

  private static Key keyOf(String stream, Node head) {
    return Key.of(stream).and(head.sortKey(), head.nonce().prefix(), head.nonce().counter());
  }

  /** Sorts after all keys with an earlier position, and before all with this one. */
  private static byte[] before(String stream, Position position) {
    return Key.of(stream).and(position.sortKey()).behind(PREFIX);
  }
}
