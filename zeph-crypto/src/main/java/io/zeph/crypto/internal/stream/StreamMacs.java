package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacField;
import java.util.ArrayList;
import java.util.List;

/** Makes the homomorphic MACs of a stream's records, one for each column. Not thread-safe. */
public final class StreamMacs implements AutoCloseable {
  private static final long[] NO_HIGH_WORDS = new long[0];

  private record Keyed(ColumnSecrets secrets, ColumnMac mac, int width) {}

  private final List<Keyed> columns = new ArrayList<>();

  public StreamMacs(Secret master, String streamId, List<ColumnSpec> specs, long skipTicks) {
    for (ColumnSpec spec : specs) {
      ColumnSecrets secrets = new ColumnSecrets(master, streamId, spec, skipTicks);
      columns.add(
          new Keyed(secrets, new ColumnMac(secrets.multiplierKey(), spec.width()), spec.width()));
    }
  }

  public List<Bytes> of(Node tail, Node head, long[] ciphertext) {
    List<Bytes> macs = new ArrayList<>(columns.size());
    int offset = 0;
    for (Keyed column : columns) {
      ColumnMac mac = column.mac();
      long[] sum = mac.weigh(ciphertext, NO_HIGH_WORDS, offset);
      MacField.add(
          MacField.negated(mac.pad(column.secrets().macKey(tail, false), tail.nonce())), sum);
      MacField.add(mac.pad(column.secrets().macKey(head, true), head.nonce()), sum);
      macs.add(MacField.bytes(sum));
      offset += column.width();
    }
    return macs;
  }

  /** Erases the key trees. */
  @Override
  public void close() {
    columns.forEach(column -> column.secrets().erase());
  }
}
