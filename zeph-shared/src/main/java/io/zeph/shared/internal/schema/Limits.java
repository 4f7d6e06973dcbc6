package io.zeph.shared.internal.schema;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Transformations that an option demands before an attribute is released. Amounts are encoded.
 *
 * @param onlyWhere the one predicate under which the attribute may be used, if any
 * @param edges if not empty, the attribute is released only in buckets with these borders
 * @param shift if not 0, sums move by a secret constant of at most this size
 * @param perturb if not 0, sums get fresh discrete Laplace noise of this scale
 */
public record Limits(@Nullable String onlyWhere, List<Long> edges, long shift, long perturb) {
  public static final Limits NONE = new Limits(null, List.of(), 0, 0);

  public Limits {
    edges = List.copyOf(edges);
  }

  public boolean distorts() {
    return shift != 0 || perturb != 0;
  }
}
