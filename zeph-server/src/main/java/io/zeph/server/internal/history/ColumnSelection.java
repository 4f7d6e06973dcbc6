package io.zeph.server.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.wire.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Picks some columns out of an epoch's vectors. */
final class ColumnSelection {
  private record Slice(int slot, int offset, int width) {}

  private final Annotation.Epoch epoch;
  private final List<Slice> slices;
  private final int width;

  private ColumnSelection(Annotation.Epoch epoch, List<Slice> slices) {
    this.epoch = epoch;
    this.slices = slices;
    this.width = slices.stream().mapToInt(Slice::width).sum();
  }

  /** Empty if the epoch lacks one of the columns. */
  static Optional<ColumnSelection> of(Annotation.Epoch epoch, List<Bytes> columns) {
    Map<Bytes, Slice> known = new HashMap<>();
    int offset = 0;
    for (int i = 0; i < epoch.slots().size(); i++) {
      Annotation.Slot slot = epoch.slots().get(i);
      known.put(slot.column(), new Slice(i, offset, slot.width()));
      offset += slot.width();
    }
    return known.keySet().containsAll(columns)
        ? Optional.of(new ColumnSelection(epoch, columns.stream().map(known::get).toList()))
        : Optional.empty();
  }

  /** Empty if the sum has another layout, as after its owner has described the epoch anew. */
  Optional<RangeSum> from(RangeSum whole) {
    // The MAC over the counts is for the controller alone.
    int columnMacs = epoch.columnMacsAmong(whole.macs().length() / MacField.WORDS);
    boolean hasMacs = columnMacs > 0;
    if (whole.low().length() != epoch.width() || (hasMacs && columnMacs != epoch.slots().size())) {
      return Optional.empty();
    }
    long[] macs = new long[hasMacs ? MacField.WORDS * slices.size() : 0];
    for (int i = 0; i < macs.length; i++) {
      int slot = slices.get(i / MacField.WORDS).slot();
      macs[i] = whole.macs().array()[MacField.WORDS * slot + i % MacField.WORDS];
    }
    return Optional.of(
        new RangeSum(
            whole.epoch(),
            whole.chain(),
            whole.borders(),
            pick(whole.low()),
            hasMacs ? pick(whole.high()) : Words.EMPTY,
            Words.wrap(macs),
            whole.rolledUp()));
  }

  private Words pick(Words all) {
    if (all.length() == 0) {
      return all;
    }
    long[] picked = new long[width];
    int at = 0;
    for (Slice slice : slices) {
      System.arraycopy(all.array(), slice.offset(), picked, at, slice.width());
      at += slice.width();
    }
    return Words.wrap(picked);
  }
}
