package io.zeph.server.internal.storage;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Position;
import io.zeph.server.internal.runtime.Caches;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.shared.internal.message.CipherRecord;
import java.util.Arrays;
import java.util.Map;

/**
 * Every accepted record, in the order of its stream and its head node. Windows are added up from
 * here, so the order of arrival does not matter and a later query can read the past.
 */
public final class RecordLog implements RecordSource {
  private static final byte PREFIX = 'R';

  private static final int REMEMBERED_STREAMS = 100_000;

  /** A stream's last record, and the position of the one before it, if that is known. */
  private record Frontier(Bytes key, Node head, Position positionBefore) {}

  private final Map<String, Frontier> frontiers = Caches.map(REMEMBERED_STREAMS);
  private final Store records;

  public RecordLog(Store records) {
    this.records = records;
  }

  /** Returns false for a duplicate. */
  public boolean add(CipherRecord record, byte[] bytes) {
    byte[] key = keyOf(record.stream(), record.head().node()).behind(PREFIX);
    Frontier known = frontiers.get(record.stream());
    if (known == null
        ? isLast(record.stream(), key)
        : Arrays.compareUnsigned(key, known.key().toArray()) > 0) {
      Position before = known == null ? Position.END : known.head();
      frontiers.put(record.stream(), new Frontier(Bytes.of(key), record.head().node(), before));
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
    return known != null && known.head().equals(record.head().node())
        ? known.positionBefore()
        : Position.END;
  }

  /** Whether one of a stream's records ends at the border of a tick. */
  public boolean reaches(String stream, long tick) {
    Frontier known = frontiers.get(stream);
    if (known != null && !known.head().isAfterBorder(tick)) {
      return known.head().isBorder(tick);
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
    if (known == null || known.head().isAfterBorder(afterTick)) {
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

  private boolean isLast(String stream, byte[] key) {
    boolean[] last = {true};
    records.scan(key, before(stream, Position.END), (later, value) -> last[0] = false);
    return last[0];
  }

  private static Key keyOf(String stream, Node head) {
    return Key.of(stream)
        .and(head.sortKey())
        .and(head.nonce().prefix())
        .and(head.nonce().counter());
  }

  /** Sorts after all keys with an earlier position, and before all with this one. */
  private static byte[] before(String stream, Position position) {
    return Key.of(stream).and(position.sortKey()).behind(PREFIX);
  }
}
