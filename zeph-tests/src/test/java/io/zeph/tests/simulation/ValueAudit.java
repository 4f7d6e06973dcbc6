package io.zeph.tests.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Window;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Holds the values of released rows against the readings of their sets. */
final class ValueAudit {
  private final Stage stage;

  /** For each shifted stream, the constants that explain all its rows so far. */
  private final Map<Oracle.Source, Set<Long>> shifts = new HashMap<>();

  ValueAudit(Stage stage) {
    this.stage = stage;
  }

  /** Each released row adds one set to the row before: of those that can, the first answered. */
  void findParts(WindowRecord window) {
    List<JsonNode> released = releasedRows(window);
    while (window.parts.size() < released.size()) {
      JsonNode row = released.get(window.parts.size());
      List<Wire.Announced> unused =
          window.sets.stream()
              .filter(set -> !window.parts.contains(set))
              .sorted(Comparator.comparingLong(stage.arrivals()::answeredAt))
              .toList();
      Invariant.ROW_EQUALS_ORACLE.require(
          !unused.isEmpty(), () -> window + " has no set for " + row);
      window.parts.add(
          unused.stream()
              .filter(
                  set ->
                      unused.size() == 1
                          || equalsOracle(
                              row,
                              Stream.concat(window.parts.stream(), Stream.of(set)).toList(),
                              window))
              .findFirst()
              .orElse(unused.get(0)));
    }
  }

  void check(WindowRecord window) {
    for (WindowRecord.Row row : window.rows) {
      Invariant.ROW_EQUALS_ORACLE.require(
          row.isReleased() || !(row.json().has("slots") || row.json().has("total")),
          () -> window + " has " + row);
    }
    List<JsonNode> released = releasedRows(window);
    for (int i = 0; i < released.size(); i++) {
      JsonNode row = released.get(i);
      List<Wire.Announced> parts = window.parts.subList(0, i + 1);
      List<Oracle.Source> streams = streamsOf(parts, entry -> true);
      (i == 0 ? Invariant.ROW_EQUALS_ORACLE : Invariant.REVISIONS_GROW)
          .require(
              equalsOracle(row, parts, window),
              () ->
                  "%s of %s has %s"
                      .formatted(window, streams.stream().map(Oracle.Source::name).toList(), row));
      if (isSpoiled(parts) || !hasTotal(window)) {
        continue;
      }
      if (isShifted(parts)) {
        narrowShift(
            streams.get(0), row.get("total").asLong(), versionsOf(streams, window.window).get(0));
      } else {
        checkSuppression(row, parts);
      }
    }
  }

  private boolean equalsOracle(JsonNode row, List<Wire.Announced> parts, WindowRecord window) {
    List<Oracle.Source> streams = streamsOf(parts, entry -> true);
    boolean exact = hasTotal(window) && !isShifted(parts) && !row.has("suppressed");
    boolean hasSlots = window.query.shape().sql.contains("AS slots");
    return owners(streams) == row.get("contributors").asLong()
        && (isSpoiled(parts)
            || Oracle.anyChoice(
                versionsOf(streams, window.window),
                readings ->
                    (!exact || row.get("total").asLong() == totalOf(readings))
                        && (!hasSlots || equalsSlots(row.get("slots"), readings))));
  }

  /** Each stream has one history, unless its producer was forked. */
  private List<List<List<Oracle.Reading>>> versionsOf(List<Oracle.Source> streams, Window window) {
    return streams.stream()
        .map(each -> stage.oracle().versions(each, window.start(), window.end()))
        .toList();
  }

  private boolean isSpoiled(List<Wire.Announced> parts) {
    return parts.stream().map(Wire.Announced::slot).anyMatch(stage.wire().spoiled::contains);
  }

  private boolean isShifted(List<Wire.Announced> parts) {
    return parts.stream().map(Wire.Announced::slot).anyMatch(stage.wire().shifted::contains);
  }

  private static boolean hasTotal(WindowRecord window) {
    return window.query.shape().sql.contains("AS total");
  }

  private static List<JsonNode> releasedRows(WindowRecord window) {
    return window.rows.stream()
        .filter(WindowRecord.Row::isReleased)
        .map(WindowRecord.Row::json)
        .toList();
  }

  void checkShifts() {
    shifts.forEach(
        (stream, constants) ->
            Invariant.SHIFT_MOVES_EACH_READING.require(
                constants.stream().anyMatch(each -> each != 0 && Math.abs(each) <= Rule.MOST_SHIFT),
                () -> "no one shift explains the rows of " + stream.name()));
  }

  private void narrowShift(Oracle.Source stream, long total, List<List<Oracle.Reading>> versions) {
    stage.scheduler().count(stream.hasLevel() ? "shifted sum" : "shifted empty sum");
    if (!stream.hasLevel()) {
      Invariant.SHIFT_MOVES_EACH_READING.require(
          total == 0, () -> "an empty sum of %s shows %d".formatted(stream.name(), total));
      return;
    }
    Set<Long> possible = new HashSet<>();
    for (List<Oracle.Reading> readings : versions) {
      long moved = total - totalOf(readings);
      if (moved % readings.size() == 0) {
        possible.add(moved / readings.size());
      }
    }
    shifts.computeIfAbsent(stream, unused -> possible).retainAll(possible);
  }

  /** The total is suppressed if any part alone must be, and not where none need be. */
  private void checkSuppression(JsonNode row, List<Wire.Announced> parts) {
    boolean suppressed = row.has("suppressed");
    boolean small = parts.stream().anyMatch(this::hasFewHolders);
    boolean holdersAreKnown =
        parts.stream()
            .map(part -> streamsOf(List.of(part), entry -> true))
            .allMatch(
                streams ->
                    owners(streams) == streams.size()
                        && streams.stream().noneMatch(stage.oracle()::hasOldDevice));
    Invariant.SMALL_CELLS_STAY_HIDDEN.require(
        suppressed ? row.get("total").isNull() && (small || !holdersAreKnown) : !small,
        () -> "%s owners hold a level in %s".formatted(small ? "too few" : "enough", row));
    stage.scheduler().count(suppressed ? "totals suppressed" : "totals written");
  }

  /** Here the floor is the largest of the owners' minimums, which are all below ten. */
  private boolean hasFewHolders(Wire.Announced set) {
    List<Oracle.Source> holders =
        streamsOf(List.of(set), RosterEntry::counted).stream()
            .filter(Oracle.Source::hasLevel)
            .toList();
    return owners(holders) < set.plan().floor()
        && streamsOf(List.of(set), entry -> true).stream().anyMatch(Oracle.Source::hasLevel);
  }

  private List<Oracle.Source> streamsOf(List<Wire.Announced> sets, Predicate<RosterEntry> which) {
    return sets.stream()
        .flatMap(set -> set.members().values().stream())
        .filter(which)
        .map(entry -> stage.oracle().stream(entry.stream()))
        .toList();
  }

  private static long owners(List<Oracle.Source> streams) {
    return streams.stream().map(Oracle.Source::owner).distinct().count();
  }

  private static long totalOf(List<Oracle.Reading> readings) {
    return readings.stream().mapToLong(Oracle.Reading::level).sum();
  }

  private static boolean equalsSlots(JsonNode histogram, List<Oracle.Reading> readings) {
    long[] slots = new long[Cast.SLOTS];
    readings.forEach(reading -> slots[reading.slot()]++);
    return IntStream.range(0, slots.length).allMatch(i -> histogram.get(i).asLong() == slots[i]);
  }
}
