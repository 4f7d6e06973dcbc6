package io.zeph.server.internal.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.shared.internal.history.Stretch;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.wire.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Picks some columns out of an epoch's vectors. */
final class Selection {
  private record Place(int slot, int offset, int width) {}

  private final Annotation.Epoch epoch;
  private final List<Place> places;
  private final int width;

  private Selection(Annotation.Epoch epoch, List<Place> places) {
    this.epoch = epoch;
    this.places = places;
    this.width = places.stream().mapToInt(Place::width).sum();
  }

  /** Empty if the epoch lacks one of the columns. */
  static Optional<Selection> of(Annotation.Epoch epoch, List<Bytes> columns) {
    Map<Bytes, Place> known = new HashMap<>();
    int offset = 0;
    for (int i = 0; i < epoch.slots().size(); i++) {
      Annotation.Slot slot = epoch.slots().get(i);
      known.put(slot.column(), new Place(i, offset, slot.width()));
      offset += slot.width();
    }
    return known.keySet().containsAll(columns)
        ? Optional.of(new Selection(epoch, columns.stream().map(known::get).toList()))
        : Optional.empty();
  }

  /** Empty if the stretch has another layout, as after its owner has described the epoch anew. */
  Optional<Stretch> from(Stretch whole) {
    // The MAC over the counts is for the controller alone.
    int columnMacs = epoch.columnMacsAmong(whole.macs().length() / MacField.WORDS);
    boolean hasMacs = columnMacs > 0;
    if (whole.low().length() != epoch.width() || (hasMacs && columnMacs != epoch.slots().size())) {
      return Optional.empty();
    }
    long[] macs = new long[hasMacs ? MacField.WORDS * places.size() : 0];
    for (int i = 0; i < macs.length; i++) {
      int slot = places.get(i / MacField.WORDS).slot();
      macs[i] = whole.macs().array()[MacField.WORDS * slot + i % MacField.WORDS];
    }
    return Optional.of(
        new Stretch(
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
    for (Place place : places) {
      System.arraycopy(all.array(), place.offset(), picked, at, place.width());
      at += place.width();
    }
    return Words.wrap(picked);
  }
}
