package io.zeph.cli.internal.input.time;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells from the order of an owner's rows which instant a time means when the clocks have gone
 * back. Rows that run through the hour twice, oldest or newest first, turn at one point.
 */
final class RepeatedHours {
  /** What the order of rows shows for one of them. */
  enum Verdict {
    FIRST,
    SECOND,
    /** Each time of day comes twice in a row, as a sort by local time leaves it. */
    PAIRED,
    UNKNOWN
  }

  private final boolean marksEnd;
  private final Map<String, Track> tracks = new HashMap<>();

  RepeatedHours(boolean marksEnd) {
    this.marksEnd = marksEnd;
  }

  /** The change of clocks that repeats this time, if any. An interval can end as the clocks do. */
  @Nullable ZoneOffsetTransition repeating(LocalDateTime wallClock, ZoneId zone) {
    ZoneOffsetTransition change = zone.getRules().getTransition(wallClock);
    if (change == null && marksEnd) {
      change = zone.getRules().getTransition(wallClock.minusNanos(1));
    }
    return change != null && change.isOverlap() ? change : null;
  }

  /** Takes each row in the file's order. */
  void observe(String owner, long line, LocalDateTime wallClock, ZoneId zone) {
    tracks
        .computeIfAbsent(owner, unused -> new Track())
        .add(line, wallClock, repeating(wallClock, zone));
  }

  /** Call this after the last row, and then {@link #verdict}. */
  void finish() {
    tracks.values().forEach(track -> track.endRun(null));
  }

  Verdict verdict(String owner, long line) {
    Track track = tracks.get(owner);
    Map.Entry<Long, Turn> turn = track == null ? null : track.turns.floorEntry(line);
    return turn == null ? Verdict.UNKNOWN : turn.getValue().at(line);
  }

  /** For the row just observed, in a pipe that is in order of time. */
  Verdict verdictSoFar(String owner) {
    Run run = Objects.requireNonNull(tracks.get(owner)).run;
    if (run == null || run.before == null || !run.before.isBefore(run.first)) {
      return Verdict.UNKNOWN;
    }
    boolean hourly = run.hourly && !run.first.minus(run.hour()).isBefore(run.before);
    return run.back.count > 0 || (hourly && run.tie.count > 0) ? Verdict.SECOND : Verdict.FIRST;
  }

  /** A run's rows mean one instant before a line, and the other from it to the run's last line. */
  private record Turn(long line, long lastLine, Verdict before, Verdict after) {
    Verdict at(long row) {
      if (row > lastLine) {
        return Verdict.UNKNOWN;
      }
      return row < line ? before : after;
    }
  }

  /** One owner's rows. */
  private static final class Track {
    final NavigableMap<Long, Turn> turns = new TreeMap<>();
    @Nullable Run run;
    @Nullable LocalDateTime previous;
    boolean previousTied;

    void add(long line, LocalDateTime wallClock, @Nullable ZoneOffsetTransition change) {
      if (run != null && run.change.equals(change)) {
        run.add(line, wallClock);
      } else {
        endRun(wallClock);
        run = change == null ? null : new Run(change, previous, previousTied, line, wallClock);
      }
      previousTied = wallClock.equals(previous);
      previous = wallClock;
    }

    void endRun(@Nullable LocalDateTime next) {
      Turn turn = run == null ? null : run.turn(next);
      if (run != null && turn != null) {
        turns.put(run.firstLine, turn);
      }
    }
  }

  /** How often a run steps in one direction, and the line after the last such step. */
  private static final class Steps {
    long count;
    long line;
  }

  /** An owner's consecutive rows inside one repeated hour. */
  private static final class Run {
    final ZoneOffsetTransition change;
    final @Nullable LocalDateTime before;

    /** Where times repeat outside the hour too, a repeat inside it shows nothing. */
    final boolean tiesAreUsual;

    final long firstLine;
    final LocalDateTime first;
    final Steps forward = new Steps();
    final Steps back = new Steps();
    final Steps tie = new Steps();
    LocalDateTime last;
    long lastLine;
    long rows = 1;
    boolean hourly = true;
    boolean paired = true;

    Run(
        ZoneOffsetTransition change,
        @Nullable LocalDateTime before,
        boolean tiesAreUsual,
        long line,
        LocalDateTime wallClock) {
      this.change = change;
      this.before = before;
      this.tiesAreUsual = tiesAreUsual;
      firstLine = line;
      lastLine = line;
      first = wallClock;
      last = wallClock;
    }

    Duration hour() {
      return change.getDuration().abs();
    }

    void add(long line, LocalDateTime wallClock) {
      Duration step = Duration.between(last, wallClock);
      Steps steps = step.isNegative() ? back : forward;
      if (step.isZero()) {
        steps = tie;
      }
      steps.count++;
      steps.line = line;
      hourly &= step.isZero() || step.abs().equals(hour());
      paired &= step.isZero() == (rows++ % 2 == 1);
      last = wallClock;
      lastLine = line;
    }

    @Nullable Turn turn(@Nullable LocalDateTime after) {
      if (before == null && after == null && rows == 2 && tie.count == 0) {
        return null;
      }
      Turn turn = null;
      if ((before == null || before.isBefore(first)) && (after == null || after.isAfter(last))) {
        turn = turn(back, Verdict.FIRST, Verdict.SECOND);
      }
      if (turn == null
          && (before == null || before.isAfter(first))
          && (after == null || after.isBefore(last))) {
        turn = turn(forward, Verdict.SECOND, Verdict.FIRST);
      }
      return turn;
    }

    /** {@code against} are the steps against the direction of the file. */
    private @Nullable Turn turn(Steps against, Verdict early, Verdict late) {
      if (against.count == 1) {
        return new Turn(against.line, lastLine, early, late);
      }
      if (against.count > 0 || tiesAreUsual) {
        return null;
      }
      if (hourly && tie.count == 1) {
        return new Turn(tie.line, lastLine, early, late);
      }
      return paired && rows % 2 == 0 && early == Verdict.FIRST
          ? new Turn(firstLine, lastLine, Verdict.PAIRED, Verdict.PAIRED)
          : null;
    }
  }
}
