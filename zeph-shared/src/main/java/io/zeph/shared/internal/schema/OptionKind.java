package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.wire.Since;
import java.util.Locale;

/** The things that an owner can allow for an attribute. */
public enum OptionKind {
  PRIVATE,
  PUBLIC,
  STREAM_AGGREGATE,
  AGGREGATE,
  DP_AGGREGATE,
  @Since(2)
  PROVED;

  /** The spelling in a schema. */
  public String spelling() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Whether results must hide the owner among others. */
  public boolean needsPopulation() {
    return this == AGGREGATE || this == DP_AGGREGATE;
  }
}
