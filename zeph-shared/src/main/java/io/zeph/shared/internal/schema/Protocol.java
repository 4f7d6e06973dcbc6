package io.zeph.shared.internal.schema;

import java.util.Locale;

/** How a population's total is decrypted while each owner's part stays hidden. */
public enum Protocol {
  /** Controllers mask among themselves, and need no third party. */
  PAIRWISE,
  /** Controllers mask with a few trustees, who take the masks off one set. */
  TRUSTEES,
  /**
   * Devices prove their reports valid, and one trustee opens their total. No controller takes part.
   */
  TWO_SERVER;

  /** For an option that names none, and for a plan that needs no population. */
  public static final Protocol DEFAULT = PAIRWISE;

  /** Whether an owner must name a trustee or a light server. */
  public boolean needsThirdParty() {
    return switch (this) {
      case PAIRWISE -> false;
      case TRUSTEES, TWO_SERVER -> true;
    };
  }

  /** Whether a query must have exactly the policy's window, and not a multiple of it. */
  public boolean fixesWindow() {
    return switch (this) {
      case PAIRWISE, TRUSTEES -> false;
      case TWO_SERVER -> true;
    };
  }

  /** Whether streams that a window left out can be released later, under a plan of their own. */
  public boolean allowsRepairs() {
    return switch (this) {
      case PAIRWISE, TRUSTEES -> true;
      case TWO_SERVER -> false;
    };
  }

  /** As schemas write it. */
  public String spelling() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
