package io.zeph.crypto.internal.mask;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Agreed secrets by public key, in one sorted array: 68 bytes a peer, and no objects. */
final class SecretTable {
  private static final int PART = 32;
  private static final int ROW = 2 * PART;

  private byte[] rows = new byte[0];
  private int[] lastUse = new int[0];

  int size() {
    return lastUse.length;
  }

  byte[] export() {
    return rows.clone();
  }

  void restore(byte[] exported, int now) {
    rows = exported.clone();
    lastUse = new int[rows.length / ROW];
    Arrays.fill(lastUse, now);
  }

  /** Finds a secret, and notes that it was used at {@code now}. */
  @Nullable Secret use(Bytes publicKey, int now) {
    byte[] key = publicKey.toArray();
    int low = 0;
    int high = size() - 1;
    while (low <= high) {
      int row = (low + high) >>> 1;
      int order = compare(row, key);
      if (order == 0) {
        lastUse[row] = now;
        return Secret.of(Arrays.copyOfRange(rows, row * ROW + PART, (row + 1) * ROW));
      } else if (order < 0) {
        low = row + 1;
      } else {
        high = row - 1;
      }
    }
    return null;
  }

  /** Merges in secrets of new keys, and drops the rows that were unused for {@code maxAge}. */
  void update(SortedMap<Bytes, Secret> added, int now, int maxAge) {
    int kept = (int) Arrays.stream(lastUse).filter(used -> now - used < maxAge).count();
    if (added.isEmpty() && kept == size()) {
      return;
    }
    int[] newUse = new int[kept + added.size()];
    byte[] newRows = new byte[newUse.length * ROW];
    Iterator<Map.Entry<Bytes, Secret>> additions = added.entrySet().iterator();
    int from = 0;
    int to = 0;
    while (to < newUse.length) {
      Map.Entry<Bytes, Secret> next = additions.hasNext() ? additions.next() : null;
      byte[] key = next == null ? null : next.getKey().toArray();
      for (; from < size() && (key == null || compare(from, key) < 0); from++) {
        if (now - lastUse[from] < maxAge) {
          System.arraycopy(rows, from * ROW, newRows, to * ROW, ROW);
          newUse[to++] = lastUse[from];
        }
      }
      if (next != null) {
        next.getKey().asBuffer().get(newRows, to * ROW, PART);
        System.arraycopy(next.getValue().expose(), 0, newRows, to * ROW + PART, PART);
        newUse[to++] = now;
      }
    }
    Arrays.fill(rows, (byte) 0);
    rows = newRows;
    lastUse = newUse;
  }

  private int compare(int row, byte[] key) {
    return Arrays.compareUnsigned(rows, row * ROW, row * ROW + PART, key, 0, PART);
  }
}
