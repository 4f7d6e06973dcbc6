package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.stream.BorderKey;
import io.zeph.crypto.internal.stream.BorderKeys;
import io.zeph.crypto.internal.stream.ChainKeys;
import io.zeph.crypto.internal.stream.ColumnMac;
import io.zeph.crypto.internal.stream.RangeKeys;
import io.zeph.crypto.internal.stream.WindowKeys;
import io.zeph.reader.Missing;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.schema.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Verifies and decrypts some columns of an answer's segments, with the keys of one grant. */
public final class SegmentDecryptor {
  /** Where the server's envelopes are found. */
  public record EnvelopeId(int epoch, Bytes column, long tick) {}

  /** One column's keys in one epoch. */
  private record Keys(
      int width, Function<Map<EnvelopeId, Bytes>, BorderKeys> borders, @Nullable ColumnMac mac) {}

  private final GrantKeys granted;
  private final long resolution;
  private final long skipTicks;
  private final List<Column> columns;
  private final int width;
  private final Map<Integer, List<Keys>> byEpoch = new HashMap<>();

  public SegmentDecryptor(
      GrantKeys granted, long resolution, long skipTicks, List<Column> columns) {
    this.granted = granted;
    this.resolution = resolution;
    this.skipTicks = skipTicks;
    this.columns = columns;
    this.width = columns.stream().mapToInt(Column::width).sum();
  }

  /** Whether every device of this time sent MACs, so that whatever opens is verified. */
  boolean verifies(long fromTick, long untilTick) {
    return overlapping(fromTick, untilTick).allMatch(GrantKeys.OfEpoch::integrity);
  }

  /** Adds a segment's values to the totals, or says why it has none. */
  public Optional<Missing.Reason> add(
      Segment segment, Map<EnvelopeId, Bytes> envelopes, long[] totals) {
    return switch (segment.kind()) {
      case SUM -> open(Objects.requireNonNull(segment.rangeSum()), envelopes, totals);
      case GAP -> checkGap(segment, envelopes);
      case HOLE -> Optional.of(Missing.Reason.HOLE);
      case FORK -> Optional.of(Missing.Reason.FORK);
      case DELETED -> Optional.of(Missing.Reason.DELETED);
      case ROLLED_UP -> Optional.of(Missing.Reason.ROLLED_UP);
      case NOT_ENCODED -> Optional.of(Missing.Reason.NOT_ENCODED);
    };
  }

  /** A server could call any time a gap, so with integrity the whole gap must open to nothing. */
  private Optional<Missing.Reason> checkGap(Segment segment, Map<EnvelopeId, Bytes> envelopes) {
    List<GrantKeys.OfEpoch> epochs = overlapping(segment.fromTick(), segment.untilTick()).toList();
    if (epochs.isEmpty()) {
      return Optional.of(Missing.Reason.FINER_THAN_GRANT);
    }
    if (epochs.stream().noneMatch(GrantKeys.OfEpoch::integrity)) {
      return Optional.empty();
    }
    long[] values = new long[width];
    Optional<Missing.Reason> failure =
        open(Objects.requireNonNull(segment.rangeSum()), envelopes, values);
    if (failure.isPresent() && failure.get() != Missing.Reason.VERIFICATION_FAILED) {
      return Optional.of(Missing.Reason.UNVERIFIED);
    }
    return failure.isEmpty() && Arrays.stream(values).allMatch(value -> value == 0)
        ? Optional.empty()
        : Optional.of(Missing.Reason.VERIFICATION_FAILED);
  }

  private Optional<Missing.Reason> open(
      RangeSum sum, Map<EnvelopeId, Bytes> envelopes, long[] totals) {
    GrantKeys.OfEpoch epoch = epochOf(sum);
    if (epoch == null) {
      return Optional.of(Missing.Reason.FINER_THAN_GRANT);
    }
    List<Keys> keys = byEpoch.computeIfAbsent(epoch.number(), unused -> keysOf(epoch));
    if (keys.isEmpty()) {
      return Optional.of(Missing.Reason.NOT_ENCODED);
    }
    long[] low = sum.low().array();
    long[] macs = sum.macs().array();
    if (low.length != width || (epoch.integrity() && macs.length != MacField.WORDS * keys.size())) {
      return Optional.of(Missing.Reason.VERIFICATION_FAILED);
    }
    long[] high = Arrays.copyOf(sum.high().array(), width);
    long[] values = low.clone();
    int offset = 0;
    for (int i = 0; i < keys.size(); i++) {
      Keys column = keys.get(i);
      ChainKeys chain = ChainKeys.of(column.borders().apply(envelopes), sum.borders()).orElse(null);
      if (chain == null) {
        return Optional.of(Missing.Reason.FINER_THAN_GRANT);
      }
      ColumnMac mac = column.mac();
      if (mac != null
          && !chain.verify(mac, low, high, offset, MacField.number(macs[2 * i], macs[2 * i + 1]))) {
        return Optional.of(Missing.Reason.VERIFICATION_FAILED);
      }
      chain.decrypt(values, offset, column.width());
      offset += column.width();
    }
    Arrays.setAll(totals, i -> totals[i] + values[i]);
    return Optional.empty();
  }

  /** The epoch that the server names counts only inside the time that the owner gave it. */
  private GrantKeys.@Nullable OfEpoch epochOf(RangeSum sum) {
    for (GrantKeys.OfEpoch epoch : granted.epochs()) {
      if (epoch.number() == sum.epoch() && epoch.range().holds(sum.fromTick(), sum.untilTick())) {
        return epoch;
      }
    }
    return null;
  }

  private Stream<GrantKeys.OfEpoch> overlapping(long fromTick, long untilTick) {
    return granted.epochs().stream().filter(each -> each.range().overlaps(fromTick, untilTick));
  }

  /** None if the epoch lacks one of the columns. */
  private List<Keys> keysOf(GrantKeys.OfEpoch epoch) {
    Map<Bytes, GrantKeys.OfColumn> known = new HashMap<>();
    epoch.columns().forEach(each -> known.put(each.column(), each));
    List<Keys> keys = new ArrayList<>();
    for (Column column : columns) {
      GrantKeys.OfColumn own = known.get(column.id());
      if (own == null) {
        return List.of();
      }
      Secret multipliers = own.multipliers();
      try {
        keys.add(
            new Keys(
                column.width(),
                borderKeys(epoch, own),
                epoch.integrity() && multipliers != null
                    ? new ColumnMac(multipliers, column.width())
                    : null));
      } catch (IllegalArgumentException e) {
        throw new ZephException("the grant's keys do not fit its terms", e);
      }
    }
    return keys;
  }

  private Function<Map<EnvelopeId, Bytes>, BorderKeys> borderKeys(
      GrantKeys.OfEpoch epoch, GrantKeys.OfColumn own) {
    TickRange range = epoch.range();
    BorderKey closing = own.closing();
    if (closing != null) {
      BorderKeys all = new RangeKeys(range.from(), range.until(), own.cover(), closing, skipTicks);
      return envelopes -> all;
    }
    WindowKeys windows = new WindowKeys(range.from(), range.until(), resolution, own.cover());
    return envelopes ->
        windows.in(
            tick ->
                Optional.ofNullable(
                    envelopes.get(new EnvelopeId(epoch.number(), own.column(), tick))));
  }
}
