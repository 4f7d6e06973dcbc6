package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.FormatId;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Looks in the stores of shards and coordinators for windows and repairs that should be gone. */
final class DormancyAudit {
  private DormancyAudit() {}

  /**
   * Describes a key that names the start of a window with readings, or a repair's plan. What stays
   * for RETRY is one entry for each stretch of time without a released row. Released rows stay for
   * derived queries.
   */
  static Optional<String> findLeftover(
      Stage stage, List<TaskParty> tasks, List<WindowRecord> windows) {
    Map<String, String> names = new LinkedHashMap<>();
    Set<String> kept = new HashSet<>();
    for (WindowRecord window : windows) {
      if (window.window.start() < stage.scheduler().horizon) {
        Map<String, String> own = namesOf(window);
        names.putAll(own);
        // A single stream's fixed window waits for its token beyond its query's late period.
        if (window.query.shape().isOfOneStream() && window.sets.size() > window.parts.size()) {
          kept.addAll(own.keySet());
        }
      }
    }
    names.keySet().removeAll(kept);
    for (TaskParty party : tasks.subList(1, tasks.size())) {
      // Kafka may have deleted the very message that ends a window in a shard.
      if (party.hasLostInput() && party.toString().startsWith("shard")) {
        continue;
      }
      for (byte[] bytes : party.task().state().entries().keySet()) {
        String key = Bytes.of(bytes).hex();
        for (Map.Entry<String, String> name : names.entrySet()) {
          if (key.contains(name.getKey())
              && bytes[0] != FormatId.GAP.letter()
              && bytes[0] != FormatId.KEPT_ROW.letter()) {
            return Optional.of("%s keeps %s of %s".formatted(party, key, name.getValue()));
          }
        }
      }
    }
    return Optional.empty();
  }

  private static Map<String, String> namesOf(WindowRecord window) {
    Map<String, String> names = new LinkedHashMap<>();
    names.put("%016x".formatted(window.window.start()), window.toString());
    window.plans.forEach(
        (id, plan) -> {
          if (plan.generation() < 0) {
            names.put(id.hex(), "a repair of " + window);
          }
        });
    return names;
  }
}
