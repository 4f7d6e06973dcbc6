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

  /**
   * The draws of noise in a result with so many trustees. Under two-server the heavy server adds
   * one too.
   */
  public int wholeDraws(int trustees) {
    return this == TWO_SERVER ? trustees + 1 : trustees;
  }

  /** As schemas write it. */
  public String spelling() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
