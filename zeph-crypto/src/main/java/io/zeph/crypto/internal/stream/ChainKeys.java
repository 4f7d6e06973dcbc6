package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Engine;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One column's keys for an unbroken chain, which decrypt and verify the sum of its records. */
public final class ChainKeys {
  /** The part of the chain between two skip borders. */
  private record Segment(BorderKey opening, Nonce from, BorderKey closing, Nonce to) {}

  private static final ThreadLocal<Backend.Blocks> AES =
      ThreadLocal.withInitial(() -> Engine.current().backend().blocks());

  private final List<Segment> segments;

  private ChainKeys(List<Segment> segments) {
    this.segments = segments;
  }

  /**
   * Empty if a key was not granted.
   *
   * @param borders the chain's two ends, and the skip borders that it has between them
   */
  public static Optional<ChainKeys> of(BorderKeys keys, List<Node> borders) {
    List<Segment> segments = new ArrayList<>();
    for (int i = 1; i < borders.size(); i++) {
      Node from = borders.get(i - 1);
      Node to = borders.get(i);
      Optional<BorderKey> opening = keys.opening(from.tick());
      Optional<BorderKey> closing = keys.closing(to.tick());
      if (opening.isEmpty() || closing.isEmpty()) {
        return Optional.empty();
      }
      segments.add(new Segment(opening.get(), from.nonce(), closing.get(), to.nonce()));
    }
    return Optional.of(new ChainKeys(segments));
  }

  /** Takes the pads off the column's sums, which lie at an offset. */
  public void decrypt(long[] sums, int offset, int width) {
    Backend.Blocks aes = AES.get();
    for (Segment each : segments) {
      aes.addKeystream(
          each.opening().pad().expose(), each.from().toArray(), 1, sums, offset, width);
      aes.addKeystream(each.closing().pad().expose(), each.to().toArray(), -1, sums, offset, width);
    }
  }

  /** Whether the column's ciphertext sums, as low and high words, are those of this chain. */
  public boolean verify(ColumnMac mac, long[] low, long[] high, int offset, BigInteger claimed) {
    long[] expected = mac.weigh(low, high, offset);
    for (Segment each : segments) {
      MacField.add(MacField.negated(mac.pad(each.opening().mac().expose(), each.from())), expected);
      MacField.add(mac.pad(each.closing().mac().expose(), each.to()), expected);
    }
    return mac.isBelowModulus(low, high, offset)
        && MessageDigest.isEqual(
            MacField.bytes(expected).toArray(), MacField.bytes(claimed).toArray());
  }
}
