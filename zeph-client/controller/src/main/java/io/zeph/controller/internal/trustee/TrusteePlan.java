package io.zeph.controller.internal.trustee;

/** A plan as a trustee holds it, under either protocol that has trustees. */
public sealed interface TrusteePlan permits MaskingPlan, LightServerPlan {
  /** The streams on its roster. */
  int size();

  default void close() {}
}
