package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.SetPart;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps whole generations from single parties. Only the windows that are asked under such a plan
 * have an excuse, so its child must reach the party as a snapshot, and in time.
 */
final class MissedPlans {

  /**
   * @param reader a party, by name
   */
  private record Delivery(String reader, Bytes plan) {}

  private final Scheduler scheduler;
  private final Mishaps mishaps;
  private final Map<Delivery, Boolean> missed = new HashMap<>();

  private Runnable afterFirst = () -> {};

  MissedPlans(Scheduler scheduler, Mishaps mishaps) {
    this.scheduler = scheduler;
    this.mishaps = mishaps;
  }

  /** Takes what gives the first plan that is missed a child. */
  void afterFirst(Runnable change) {
    afterFirst = change;
  }

  /** Whether a message of the transformer never reaches a party. */
  boolean hides(String reader, byte[] message) {
    if (!scheduler.has(Fault.PLAN_MISSED)) {
      return false;
    }
    Bytes plan = Wire.planBroughtBy(message);
    if (plan != null) {
      return missed.computeIfAbsent(new Delivery(reader, plan), this::misses)
          && scheduler.now() < Scheduler.CALM;
    }
    if (missed.getOrDefault(new Delivery(reader, planAskedAbout(message)), false)) {
      mishaps.onPlanMissing(message);
    }
    return false;
  }

  private boolean misses(Delivery delivery) {
    boolean misses = scheduler.strikes(Fault.PLAN_MISSED, missed.isEmpty() ? 0.7 : 0.1, delivery);
    if (misses && !missed.containsValue(true)) {
      scheduler.within(1000, afterFirst);
    }
    return misses;
  }

  private static Bytes planAskedAbout(byte[] message) {
    if (RequestBatch.FORMAT.matches(message)) {
      return RequestBatch.FORMAT.decodeTagged(message).plan();
    }
    if (SetPart.FORMAT.matches(message)) {
      return SetPart.FORMAT.decode(message).header().plan();
    }
    return Dropouts.FORMAT.matches(message) ? Dropouts.FORMAT.decode(message).plan() : null;
  }
}
