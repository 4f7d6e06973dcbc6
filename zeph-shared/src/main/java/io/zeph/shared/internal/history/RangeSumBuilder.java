package io.zeph.shared.internal.history;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds up sums of one chain. */
public final class RangeSumBuilder {
  private final int epoch;
  private final long chain;
  private final long skipTicks;
  private final Node first;
  private final long[] low;
  private final long[] high;
  private final long[] macs;
  private boolean rolledUp;
  private @Nullable List<Node> skipBorders;

  // The last node in its parts. A shard keeps a sum for each stream, and a reference to each new
  // record's node would make much work for the garbage collector.
  private long lastTick;
  private boolean lastInner;
  private long lastPrefix;
  private int lastCounter;

  public RangeSumBuilder(RangeSum first, long skipTicks) {
    this.epoch = first.epoch();
    this.chain = first.chain();
    this.skipTicks = skipTicks;
    this.first = first.first();
    this.low = first.low().array().clone();
    this.macs = first.macs().array().clone();
    this.high = Arrays.copyOf(first.high().array(), macs.length == 0 ? 0 : low.length);
    this.rolledUp = first.rolledUp();
    extend(first.borders());
  }

  /** Subtracts {@code start} from {@code whole}. Empty unless it is a proper prefix of that. */
  public static Optional<RangeSum> after(RangeSum start, RangeSum whole) {
    Node joint = start.last();
    RangeSumBuilder rest = new RangeSumBuilder(whole, 1);
    if (!start.first().equals(whole.first())
        || joint.tick() >= whole.last().tick()
        || !rest.addAnywhere(negated(start))) {
      return Optional.empty();
    }
    return Optional.of(
        rest.finish(
            Stream.concat(
                    Stream.of(joint),
                    whole.borders().stream().filter(each -> each.tick() > joint.tick()))
                .toList()));
  }

  private static RangeSum negated(RangeSum rangeSum) {
    long[] low = rangeSum.low().array().clone();
    long[] high = Arrays.copyOf(rangeSum.high().array(), low.length);
    for (int i = 0; i < low.length; i++) {
      high[i] = ~high[i] + (low[i] == 0 ? 1 : 0);
      low[i] = -low[i];
    }
    return new RangeSum(
        rangeSum.epoch(),
        rangeSum.chain(),
        rangeSum.borders(),
        Words.wrap(low),
        Words.wrap(high),
        Words.wrap(MacField.negated(rangeSum.macs().array())),
        rangeSum.rolledUp());
  }

  /** Adds a sum if it starts at the very node where this one ends. */
  public boolean append(RangeSum next) {
    Node joint = next.first();
    if (!joint.equals(last()) || !addAnywhere(next)) {
      return false;
    }
    if (!joint.inner() && joint.tick() % skipTicks == 0) {
      addSkipBorder(joint);
    }
    extend(next.borders());
    return true;
  }

  /** Adds a sum of the same chain and shape, and leaves it to the caller to find its place. */
  public boolean addAnywhere(RangeSum other) {
    long[] values = other.low().array();
    if (other.epoch() != epoch
        || other.chain() != chain
        || values.length != low.length
        || other.macs().length() != macs.length) {
      return false;
    }
    if (macs.length == 0) {
      other.low().addTo(low);
    } else {
      // Without a branch, which would go either way at random.
      for (int i = 0; i < low.length; i++) {
        long sum = low[i] + values[i];
        high[i] += ((low[i] & values[i]) | ((low[i] | values[i]) & ~sum)) >>> 63;
        low[i] = sum;
      }
      other.high().addTo(high);
      MacField.add(other.macs().array(), macs);
    }
    rolledUp |= other.rolledUp();
    return true;
  }

  public int borderCount() {
    return 2 + (skipBorders == null ? 0 : skipBorders.size());
  }

  /** The memory that it takes. */
  public int words() {
    return low.length + high.length + macs.length;
  }

  /** The result, which takes over the vectors. */
  public RangeSum finish() {
    List<Node> borders = new ArrayList<>(List.of(first, last()));
    if (skipBorders != null) {
      borders.addAll(1, skipBorders);
    }
    return finish(borders);
  }

  /** The result of sums that were added out of order, and join these borders. */
  public RangeSum finish(List<Node> ends) {
    return new RangeSum(
        epoch,
        chain,
        List.copyOf(ends),
        Words.wrap(low),
        Words.wrap(high),
        Words.wrap(macs),
        rolledUp);
  }

  /** Takes all of these borders but the first. */
  private void extend(List<Node> borders) {
    for (int i = 1; i < borders.size() - 1; i++) {
      addSkipBorder(borders.get(i));
    }
    Node last = borders.get(borders.size() - 1);
    lastTick = last.tick();
    lastInner = last.inner();
    lastPrefix = last.nonce().prefix();
    lastCounter = last.nonce().counter();
  }

  private void addSkipBorder(Node border) {
    if (skipBorders == null) {
      skipBorders = new ArrayList<>(1);
    }
    skipBorders.add(border);
  }

  private Node last() {
    return new Node(lastTick, lastInner, new Nonce(lastPrefix, lastCounter));
  }
}
