package io.zeph.shared.internal.schema;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Durations;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Decides whether devices on two versions of a schema can run side by side. A version only adds.
 */
public final class SchemaEvolution {
  private SchemaEvolution() {}

  /** Throws {@link InvalidInputException}, naming every fault, unless {@code next} can follow. */
  public static void check(Schema old, Schema next) {
    List<String> faults = new ArrayList<>();
    addIf(faults, !old.name().equals(next.name()), "its name differs");
    addIf(faults, old.tickMillis() != next.tickMillis(), "tick changed");
    addIf(
        faults,
        old.skipTicks() * old.tickMillis() != next.skipTicks() * next.tickMillis(),
        "skipBorders changed");
    addIf(faults, old.maxEventsPerTick() != next.maxEventsPerTick(), "maxEventsPerTick changed");
    addIf(faults, old.idlePresent() != next.idlePresent(), "idle changed");
    addIf(faults, old.integrity() && !next.integrity(), "integrity was turned off");
    checkAttributes(old, next, faults);
    checkMetadata(old, next, faults);
    checkFunctions(old, next, faults);
    // Policies name predicates, so a name must keep its meaning.
    for (Predicate predicate : old.predicates()) {
      addIf(
          faults,
          next.predicates().stream()
              .noneMatch(
                  now ->
                      now.name().equals(predicate.name())
                          && now.definition().equals(predicate.definition())),
          "the predicate " + predicate.name() + " was removed or changed");
    }
    for (PolicyOption option : old.options()) {
      addIf(
          faults,
          next.options().stream().noneMatch(now -> stillOffers(option, now)),
          "the option " + option.name() + " was removed, changed its terms or offers less");
    }
    if (!faults.isEmpty()) {
      throw new InvalidInputException(
          "this version of %s cannot run beside the current one: %s. Add under new names instead."
              .formatted(old.name(), String.join("; ", faults.stream().distinct().toList())));
    }
  }

  private static void checkAttributes(Schema old, Schema next, List<String> faults) {
    Set<String> changed = new HashSet<>();
    for (Attribute before : old.attributes()) {
      Attribute now = next.attribute(before.name()).orElse(null);
      if (now == null || !now.definition().equals(before.definition())) {
        changed.add(before.name());
        faults.add(
            before.name()
                + (now == null ? " was removed" : " changed its type, scale, bounds or symbols"));
      } else if (now.optional() != before.optional()) {
        // COUNT(*), and the cells that every contributor holds, rest on this.
        faults.add(before.name() + " changed whether it is optional");
      }
    }
    Set<Bytes> kept = next.columns().stream().map(Column::id).collect(Collectors.toSet());
    for (Column column : old.columns()) {
      addIf(
          faults,
          !kept.contains(column.id()) && Collections.disjoint(changed, column.sources()),
          "a statistic of "
              + String.join(" and ", column.sources())
              + " was removed or has other buckets");
    }
  }

  private static void checkMetadata(Schema old, Schema next, List<String> faults) {
    for (MetadataAttribute before : old.metadata()) {
      addIf(
          faults,
          next.metadata().stream().noneMatch(now -> stillAccepts(before, now)),
          "the metadata attribute " + before.name() + " was removed or accepts less");
    }
    for (MetadataAttribute now : next.metadata()) {
      addIf(
          faults,
          !now.optional()
              && old.metadata().stream().noneMatch(before -> before.name().equals(now.name())),
          "the new metadata attribute " + now.name() + " must be optional");
    }
  }

  /** Owners have approved functions by their hashes, and sensors cannot change their batches. */
  private static void checkFunctions(Schema old, Schema next, List<String> faults) {
    for (ProvedFunction function : old.functions()) {
      addIf(
          faults,
          next.function(function.hash()).isEmpty(),
          "the function " + function.name() + " was removed or changed");
    }
    addIf(
        faults,
        !old.functions().isEmpty() && old.sensor().batchTicks() != next.sensor().batchTicks(),
        "sensorBatch must stay " + Durations.format(old.sensor().batchTicks() * old.tickMillis()));
  }

  private static boolean stillAccepts(MetadataAttribute before, MetadataAttribute now) {
    return now.name().equals(before.name())
        && now.type() == before.type()
        && (now.optional() || !before.optional())
        && now.symbols().containsAll(before.symbols());
  }

  private static boolean stillOffers(PolicyOption before, PolicyOption now) {
    return now.name().equals(before.name())
        && now.kind() == before.kind()
        && now.collusionPpm() == before.collusionPpm()
        && now.colluders() == before.colluders()
        && now.protocol() == before.protocol()
        && Objects.equals(now.budget(), before.budget())
        && Objects.equals(now.approval(), before.approval())
        && now.clients().containsAll(before.clients())
        && now.windows().containsAll(before.windows())
        && now.limits().entrySet().containsAll(before.limits().entrySet());
  }

  private static void addIf(List<String> faults, boolean found, String fault) {
    if (found) {
      faults.add(fault);
    }
  }
}
