package io.zeph.shared.internal.plan;

import java.util.List;

/**
 * What is left of some cells when others within them are subtracted. Cells are given by their
 * indexes. What two parts both take away is in the whole twice.
 *
 * @param attribute whose values the subtraction would give
 */
public record Remainder(String attribute, List<Integer> whole, List<Integer> parts) {
  public Remainder {
    whole = List.copyOf(whole);
    parts = List.copyOf(parts);
  }
}
