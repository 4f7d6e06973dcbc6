package io.zeph.controller;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a stream's history ages. The operator's own retention applies too.
 *
 * @param rollUpAfter the age from which only the sums of whole windows are kept; null for never
 * @param resolution the length of those windows; null only without {@code rollUpAfter}
 * @param deleteAfter the age from which nothing is kept; null for never
 */
public record Retention(
    @Nullable Duration rollUpAfter, @Nullable Duration resolution, @Nullable Duration deleteAfter) {
  /** The default. */
  public static final Retention FOR_EVER = new Retention(null, null, null);

  /** This rule, with a roll-up to windows of a length from an age. */
  public Retention withRollUp(Duration age, Duration length) {
    return new Retention(age, length, deleteAfter);
  }

  /** This rule, with deletion from an age. */
  public Retention withDeletion(Duration age) {
    return new Retention(rollUpAfter, resolution, age);
  }
}
