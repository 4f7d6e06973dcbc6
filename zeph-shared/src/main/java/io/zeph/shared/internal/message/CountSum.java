package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.auth.MacField;
import io.zeph.shared.internal.wire.Words;
import java.util.Arrays;
import java.util.List;

/** Adds up the counts of one epoch's records, and their MACs. */
public final class CountSum {
  private final CountLayout layout;
  private final long[] picked;
  private final long[] low;
  private final long[] high;
  private final long[] mac = new long[MacField.WORDS];

  public CountSum(CountLayout layout) {
    this.layout = layout;
    this.picked = new long[layout.size()];
    this.low = new long[layout.size()];
    this.high = new long[layout.size()];
  }

  /** The sum of one record, as {@link #add(CipherRecord)} takes it. */
  public static SummedCounts of(CountLayout layout, CipherRecord record) {
    long[] counts = new long[layout.size()];
    layout.pick(record.values().array(), counts);
    return new SummedCounts(
        Words.wrap(counts),
        Words.wrap(new long[counts.length]),
        MacField.bytes(MacField.words(List.of(record.countMac()))));
  }

  /** Takes a record that has the layout's width, and a count MAC. */
  public void add(CipherRecord record) {
    layout.pick(record.values().array(), picked);
    addLow(picked);
    MacField.add(MacField.words(List.of(record.countMac())), mac);
  }

  /** Takes a sum of the same size. */
  public void add(SummedCounts sum) {
    add(sum.low().array(), sum.high().array(), MacField.words(List.of(sum.mac())));
  }

  /** Takes over all that another sum of the same size has. */
  public void drain(CountSum other) {
    add(other.low, other.high, other.mac);
    Arrays.fill(other.low, 0);
    Arrays.fill(other.high, 0);
    Arrays.fill(other.mac, 0);
  }

  public int size() {
    return low.length;
  }

  public SummedCounts toSummed() {
    return new SummedCounts(Words.wrap(low.clone()), Words.wrap(high.clone()), MacField.bytes(mac));
  }

  private void add(long[] otherLow, long[] otherHigh, long[] otherMac) {
    addLow(otherLow);
    Words.wrap(otherHigh).addTo(high);
    MacField.add(otherMac, mac);
  }

  private void addLow(long[] values) {
    for (int i = 0; i < low.length; i++) {
      long sum = low[i] + values[i];
      high[i] += ((low[i] & values[i]) | ((low[i] | values[i]) & ~sum)) >>> 63;
      low[i] = sum;
    }
  }
}
