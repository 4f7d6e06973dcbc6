package io.zeph.tests.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Window;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Holds the values of released rows against the readings of their sets. */
final class ValueAudit {
  private final Stage stage;

  /** For each shifted stream, the constants that explain all its rows so far. */
  private final Map<Oracle.Source, Set<Long>> shifts = new HashMap<>();

  ValueAudit(Stage stage) {
    this.stage = stage;
  }

  void check(JsonNode row, Wire.Announced set, Shape shape) {
    List<Oracle.Source> streams = streamsOf(set, entry -> true);
    Supplier<String> detail =
        () ->
            "%s of %s has %s"
                .formatted(set.slot(), streams.stream().map(Oracle.Source::name).toList(), row);
    Invariant.ROW_EQUALS_ORACLE.require(
        owners(streams) == row.get("contributors").asLong(), detail);
    if (stage.wire().spoiled.contains(set.slot())) {
      return;
    }
    Window window = set.message().window();
    // Each stream has one history, unless its producer was forked.
    List<List<List<Oracle.Reading>>> versions =
        streams.stream()
            .map(each -> stage.oracle().versions(each, window.start(), window.end()))
            .toList();
    boolean hasTotal = shape.source.sql().contains("AS total");
    boolean hasSlots = shape.source.sql().contains("AS slots");
    boolean shifted = hasTotal && stage.wire().shifted.contains(set.slot());
    boolean exact = hasTotal && !shifted && !isSuppressed(row, set, streams);
    Invariant.ROW_EQUALS_ORACLE.require(
        Oracle.anyChoice(
            versions,
            readings ->
                (!exact || row.get("total").asLong() == totalOf(readings))
                    && (!hasSlots || equalsSlots(row.get("slots"), readings))),
        detail);
    if (shifted) {
      narrowShift(streams.get(0), row.get("total").asLong(), versions.get(0));
    }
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

  /** Also checks that the total is suppressed where it must be, and not where it need not. */
  private boolean isSuppressed(JsonNode row, Wire.Announced set, List<Oracle.Source> streams) {
    boolean suppressed = row.has("suppressed");
    long holders =
        owners(
            streamsOf(set, RosterEntry::counted).stream().filter(Oracle.Source::hasLevel).toList());
    // Here the floor is the largest of the owners' minimums, which are all below ten.
    boolean small =
        holders < set.plan().floor() && streams.stream().anyMatch(Oracle.Source::hasLevel);
    boolean holdersAreKnown =
        owners(streams) == streams.size()
            && streams.stream().noneMatch(stage.oracle()::hasOldDevice);
    Invariant.SMALL_CELLS_STAY_HIDDEN.require(
        suppressed ? row.get("total").isNull() && (small || !holdersAreKnown) : !small,
        () -> "%d owners hold a level in %s".formatted(holders, row));
    stage.scheduler().count(suppressed ? "totals suppressed" : "totals written");
    return suppressed;
  }

  private List<Oracle.Source> streamsOf(Wire.Announced set, Predicate<RosterEntry> which) {
    return set.members().values().stream()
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
