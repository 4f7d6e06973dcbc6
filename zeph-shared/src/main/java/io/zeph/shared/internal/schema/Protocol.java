package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.wire.Since;
import java.util.List;
import java.util.Locale;

/** How a result gets out while each owner's readings stay hidden. */
public enum Protocol {
  /** Controllers mask among themselves, and need no third party. */
  PAIRWISE,
  /** Controllers mask with a few trustees, who take the masks off one set. */
  TRUSTEES,
  /**
   * Devices prove their reports valid, and one trustee opens their total. No controller takes part.
   */
  TWO_SERVER,
  /** One stream's controller proves a function's value on readings that a sensor has signed. */
  @Since(2)
  PROVED;

  /** For an option that names none, and for a plan that needs no population. */
  public static final Protocol DEFAULT = PAIRWISE;

  /** Those that an option for populations can name. */
  public static List<Protocol> forPopulations() {
    return List.of(PAIRWISE, TRUSTEES, TWO_SERVER);
  }

  /** Whether an owner must name a trustee or a light server. */
  public boolean needsThirdParty() {
    return switch (this) {
      case PAIRWISE, PROVED -> false;
      case TRUSTEES, TWO_SERVER -> true;
    };
  }

  /** Whether a query must have exactly the policy's window, and not a multiple of it. */
  public boolean fixesWindow() {
    return switch (this) {
      case PAIRWISE, TRUSTEES, PROVED -> false;
      case TWO_SERVER -> true;
    };
  }

  /** Whether streams that a window left out can be released later, under a plan of their own. */
  public boolean allowsRepairs() {
    return switch (this) {
      case PAIRWISE, TRUSTEES, PROVED -> true;
      case TWO_SERVER -> false;
    };
  }

  /** As schemas write it. */
  public String spelling() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
