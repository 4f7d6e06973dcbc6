package io.zeph.party.internal.journal;

import org.jspecify.annotations.Nullable;

/**
 * What a ledger found when it was opened.
 *
 * @param restored whether it was a backup or behind, and so may hold tenants that were erased since
 * @param loss why it may have lost commits for good, or null if it has them all
 */
public record Recovery(boolean restored, @Nullable String loss) {
  /** The setting that keeps the cause of the last suspension. */
  public static final String SUSPENSION = "suspension";

  public static final Recovery CURRENT = new Recovery(false, null);
}
