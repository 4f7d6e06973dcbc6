package io.zeph.tests.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.shared.internal.message.RosterEntry;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Holds a window's sets against each other, so that no reading counts twice. */
final class PartAudit {
  private record Reading(String query, int slot) {}

  private PartAudit() {}

  static void check(Stage stage, Excuses excuses, List<WindowRecord> windows) {
    Set<Reading> counted = new HashSet<>();
    for (WindowRecord window : windows) {
      checkSets(stage, excuses, window);
      for (Wire.Announced part : window.parts) {
        long owners =
            part.members().values().stream()
                .filter(RosterEntry::counted)
                .map(RosterEntry::certificate)
                .distinct()
                .count();
        Invariant.REVISIONS_GROW.require(
            owners >= part.plan().floor(), () -> window + " has a part of " + part.streams());
      }
      if (window.isReleased()
          && window.parts.stream()
              .map(Wire.Announced::slot)
              .noneMatch(stage.wire().spoiled::contains)) {
        JsonNode slots = window.rows.get(window.rows.size() - 1).json().path("slots");
        for (int slot = 0; slot < slots.size(); slot++) {
          Reading reading = new Reading(window.query.name(), slot);
          long times = slots.get(slot).asLong();
          Invariant.COUNTED_ONCE.require(
              times == 0 || (times == 1 && counted.add(reading)),
              () -> window + " counts " + reading + " again");
        }
      }
    }
  }

  /** A later set needs the earlier one to be dead, or else other streams and EMIT CHANGES. */
  private static void checkSets(Stage stage, Excuses excuses, WindowRecord window) {
    for (int i = 0; i < window.sets.size(); i++) {
      Wire.Announced earlier = window.sets.get(i);
      for (Wire.Announced later : window.sets.subList(i + 1, window.sets.size())) {
        Invariant.COUNTED_ONCE.require(
            !later.slot().equals(earlier.slot())
                && (isDead(stage, excuses, window, earlier, later.at())
                    || (window.query.emitsChanges()
                        && Collections.disjoint(earlier.streams(), later.streams()))),
            () -> "%s fixes %s after %s".formatted(window, later.streams(), earlier.streams()));
      }
    }
  }

  /** Whether a set never opened, and was refused, had lost its sum or was out of time by then. */
  private static boolean isDead(
      Stage stage, Excuses excuses, WindowRecord window, Wire.Announced set, long time) {
    return !window.parts.contains(set)
        && (stage.arrivals().wasRefused(set)
            || excuses.hasLostInput()
            || time >= window.window.end() + stage.scheduler().lateMillis - excuses.clockDoubt());
  }
}
