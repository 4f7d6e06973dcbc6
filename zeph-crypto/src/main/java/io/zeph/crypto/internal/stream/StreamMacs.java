package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the homomorphic MACs of a stream's records, one for each column. Not thread-safe. */
public final class StreamMacs implements AutoCloseable {
  private static final long[] NO_HIGH_WORDS = new long[0];

  private record Keyed(ColumnSecrets secrets, ColumnMac mac, int width) {}

  private final List<Keyed> columns = new ArrayList<>();
  private final long skipTicks;

  // One record's head is the next one's tail, and but for a skip border has the same pads.
  private final long[] lastPads;
  private @Nullable Node padded;

  public StreamMacs(Secret master, String streamId, List<ColumnSpec> specs, long skipTicks) {
    this.skipTicks = skipTicks;
    this.lastPads = new long[MacField.WORDS * specs.size()];
    for (ColumnSpec spec : specs) {
      ColumnSecrets secrets = new ColumnSecrets(master, streamId, spec, skipTicks);
      columns.add(
          new Keyed(secrets, new ColumnMac(secrets.multiplierKey(), spec.width()), spec.width()));
    }
  }

  public List<Bytes> of(Node tail, Node head, long[] ciphertext) {
    List<Bytes> macs = new ArrayList<>(columns.size());
    int offset = 0;
    boolean continues = tail.equals(padded);
    for (Keyed column : columns) {
      ColumnMac mac = column.mac();
      long[] sum = mac.weigh(ciphertext, NO_HIGH_WORDS, offset);
      int at = MacField.WORDS * macs.size();
      long[] tailPad =
          continues
              ? Arrays.copyOfRange(lastPads, at, at + MacField.WORDS)
              : mac.pad(column.secrets().macKey(tail, false), tail.nonce());
      long[] headPad = mac.pad(column.secrets().macKey(head, true), head.nonce());
      System.arraycopy(headPad, 0, lastPads, at, MacField.WORDS);
      MacField.add(MacField.negated(tailPad), sum);
      MacField.add(headPad, sum);
      macs.add(MacField.bytes(sum));
      offset += column.width();
    }
    padded = head.inner() || head.tick() % skipTicks != 0 ? head : null;
    return macs;
  }

  /** Erases the key trees and pads. */
  @Override
  public void close() {
    columns.forEach(column -> column.secrets().erase());
    Arrays.fill(lastPads, 0);
    padded = null;
  }
}
