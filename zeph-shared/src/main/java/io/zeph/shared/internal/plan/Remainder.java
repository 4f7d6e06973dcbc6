package io.zeph.shared.internal.plan;

import java.util.List;

/**
 * What a reader of rows could learn by subtracting the cells {@code parts} from the cells {@code
 * whole}. Cells are given by their indexes. Values that two parts both subtract are in the whole
 * twice.
 *
 * @param attribute whose values the subtraction would give
 */
public record Remainder(String attribute, List<Integer> whole, List<Integer> parts) {
  public Remainder {
    whole = List.copyOf(whole);
    parts = List.copyOf(parts);
  }
}
