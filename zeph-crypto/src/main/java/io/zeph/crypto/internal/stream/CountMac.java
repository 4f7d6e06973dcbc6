package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.engine.Aes;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Engine;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.util.Arrays;

/**
 * The homomorphic MAC over all of a record's encrypted counts: {@code S(head) - S(tail) + Σ z_i
 * c_i} mod 2^127 - 1. Its keys lie outside the trees from which grants are cut, so only a device
 * and its controller have them. Not thread-safe.
 */
public final class CountMac implements AutoCloseable {
  private static final byte[] PAD_LABEL = Aes.labelBlock("zeph/v1/c-pad");
  private static final ThreadLocal<Backend.Blocks> AES =
      ThreadLocal.withInitial(() -> Engine.current().backend().blocks());

  private final byte[] padKey;
  private final Multipliers multipliers;

  // The last pad and its node, since one record's head is the next one's tail. They are plain
  // numbers, so that a controller's many instances leave the garbage collector no work.
  private long paddedPosition = -1;
  private long paddedPrefix;
  private int paddedCounter;
  private long padLow;
  private long padHigh;

  public CountMac(StreamAuth auth, int counts) {
    this(keys(auth), counts);
  }

  static byte[] keys(StreamAuth auth) {
    return auth.derive("zeph/v1/count-mac").expose();
  }

  CountMac(byte[] keys, int counts) {
    padKey = Arrays.copyOf(keys, Backend.AES_KEY_LENGTH);
    multipliers =
        new Multipliers(AES.get(), Arrays.copyOfRange(keys, padKey.length, keys.length), counts);
  }

  int counts() {
    return multipliers.count();
  }

  /** The MAC of one record's count ciphertexts. */
  public Bytes of(Node tail, Node head, long[] counts) {
    return MacField.bytes(tag(tail, head, counts));
  }

  /** Whether these are the sums, as integers, of the records from one node to another. */
  public boolean verify(Node first, Node last, long[] low, long[] high, Bytes mac) {
    long highBits = 0;
    for (long word : high) {
      highBits |= word;
    }
    // Adding the modulus to a sum would change its value but not its MAC. No true sum is nearly as
    // large, so large ones fail.
    if (low.length != multipliers.count() || high.length != low.length || highBits >>> 62 != 0) {
      return false;
    }
    long[] expected = tag(first, last, low);
    if (highBits != 0) {
      multipliers.addWeighted(high, 0, Long.SIZE, expected);
    }
    return MessageDigest.isEqual(MacField.bytes(expected).toArray(), mac.toArray());
  }

  /** Erases the keys. */
  @Override
  public void close() {
    Arrays.fill(padKey, (byte) 0);
    paddedPosition = -1;
    padLow = 0;
    padHigh = 0;
    multipliers.erase();
  }

  private long[] tag(Node tail, Node head, long[] counts) {
    long[] mac = MacField.negated(pad(tail));
    MacField.add(pad(head), mac);
    multipliers.addWeighted(counts, 0, 0, mac);
    return mac;
  }

  private long[] pad(Node node) {
    Nonce nonce = node.nonce();
    if (node.sortKey() != paddedPosition
        || nonce.prefix() != paddedPrefix
        || nonce.counter() != paddedCounter) {
      ByteBuffer blocks =
          ByteBuffer.allocate(3 * PAD_LABEL.length)
              .put(PAD_LABEL)
              .putLong(node.tick())
              .put((byte) (node.inner() ? 1 : 0))
              .putLong(nonce.prefix())
              .putInt(nonce.counter());
      ByteBuffer number =
          ByteBuffer.wrap(AES.get().derive(padKey, blocks.array())).order(ByteOrder.LITTLE_ENDIAN);
      long[] pad = {number.getLong(), 0};
      MacField.addShifted(number.getLong(), Long.SIZE, pad);
      padLow = pad[0];
      padHigh = pad[1];
      paddedPosition = node.sortKey();
      paddedPrefix = nonce.prefix();
      paddedCounter = nonce.counter();
    }
    return new long[] {padLow, padHigh};
  }
}
