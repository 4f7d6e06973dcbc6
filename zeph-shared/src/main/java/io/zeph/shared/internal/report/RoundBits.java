package io.zeph.shared.internal.report;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Cells;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.HolderBit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The {@link HolderBit}s that the two servers open in a plan's rounds. Devices report before they
 * know the query, so a cell that they could not foresee has none.
 *
 * @param labels the slots, each once
 * @param slots for each of the plan's bits, its index in {@code labels}, or -1
 */
public record RoundBits(List<Bytes> labels, List<Integer> slots) {
  public static final RoundBits NONE = new RoundBits(List.of(), List.of());

  public static RoundBits of(Cells cells) {
    Disclosure disclosure = cells.counted().disclosure();
    if (disclosure.maxEventsPerTick() == 1
        && disclosure.windows().size().mostMillis() == disclosure.tickMillis()) {
      // With room for one reading, a count is its own bit.
      return NONE;
    }
    Set<Bytes> foreseen = Cells.foreseenBits(cells.counted().columns(), List.of()).keySet();
    Map<Bytes, Integer> indexes = new LinkedHashMap<>();
    List<Integer> slots =
        cells.bits().stream()
            .map(HolderBit::label)
            .map(
                label ->
                    foreseen.contains(label)
                        ? indexes.computeIfAbsent(label, unused -> indexes.size())
                        : -1)
            .toList();
    return new RoundBits(List.copyOf(indexes.keySet()), slots);
  }

  /** One for each label, as {@link RoundOutput#rows} has them. */
  public List<List<Bytes>> rows() {
    return labels.stream().map(List::of).toList();
  }

  /** Puts the labels' totals into the last words of an output. */
  public void write(long[] totals, long[] output) {
    for (int bit = 0; bit < slots.size(); bit++) {
      output[output.length - slots.size() + bit] = slots.get(bit) < 0 ? 0 : totals[slots.get(bit)];
    }
  }
}
