package io.zeph.shared.internal.schema;

import java.util.Locale;

/** How a population's total is opened, and no single reading. */
public enum Protocol {
  /** Controllers mask among themselves, and need no third party. */
  PAIRWISE,
  /** Controllers mask with a few trustees, who take the masks off one set. */
  TRUSTEES,
  /**
   * Devices prove their reports valid, and one trustee opens their total. No controller takes part.
   */
  TWO_SERVER;

  /** As schemas write it. */
  public String spelling() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
