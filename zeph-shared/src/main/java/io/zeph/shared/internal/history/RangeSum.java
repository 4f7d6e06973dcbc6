package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.wire.WireName;
import io.zeph.shared.internal.wire.Words;
import java.util.List;

/**
 * The sum of an unbroken chain of records, still encrypted.
 *
 * @param borders the chain's first and last node, and the skip borders between them
 * @param low the sums mod 2^64
 * @param high the carries out of {@code low}, which a MAC needs; empty without MACs, or if all are
 *     zero
 * @param macs the sum of each column's homomorphic MACs, or empty
 * @param rolledUp whether some of the records are gone, and only their sum is left
 */
@WireName("Stretch")
public record RangeSum(
    int epoch,
    long chain,
    List<Node> borders,
    Words low,
    Words high,
    Words macs,
    boolean rolledUp) {
  public RangeSum {
    if (borders.size() < 2 || (high.length() != 0 && high.length() != low.length())) {
      throw new IllegalArgumentException("a range sum has two ends, and sums of one length");
    }
  }

  /** Shares the record's vector. */
  public static RangeSum of(CipherRecord record) {
    return new RangeSum(
        record.epoch(),
        record.chain(),
        List.of(record.tail().node(), record.head().node()),
        record.values(),
        Words.EMPTY,
        record.macs().isEmpty() ? Words.EMPTY : Words.wrap(MacField.words(record.macs())),
        false);
  }

  public Node first() {
    return borders.get(0);
  }

  public Node last() {
    return borders.get(borders.size() - 1);
  }

  public long fromTick() {
    return first().tick();
  }

  /** The tick after the last one that it holds something of. */
  public long untilTick() {
    return last().lastCoveredTick() + 1;
  }

  public boolean isBetweenBorders() {
    return !first().inner() && !last().inner();
  }
}
