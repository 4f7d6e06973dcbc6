package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.schema.Term;

/**
 * What a token adds to an attribute's sum, in encoded units.
 *
 * @param shift the largest size of the secret constant that moves each reading
 * @param perturb the scale of the noise on the sum
 */
public record Distortion(String attribute, long shift, long perturb) {
  public boolean appliesTo(OutputMap.Row row) {
    return row.term() == Term.X && row.column().operands().get(0).name().equals(attribute);
  }

  /** Whether it shifts one of the sums, which takes the number of their readings. */
  public boolean shifts(OutputMap map) {
    return shift != 0 && map.rows().stream().anyMatch(this::appliesTo);
  }
}
