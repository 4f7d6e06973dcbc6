package io.zeph.tests.simulation;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** A deployment that withheld everything for ever would keep all other invariants. */
final class RecoveryAudit {
  /** Meets the floor of any policy that shares the roster. */
  private static final int ENOUGH_OWNERS = 4;

  private static final Set<Shape> PLAIN = EnumSet.of(Shape.BOTH, Shape.SLOTS, Shape.LEVELS);

  private RecoveryAudit() {}

  /** Checks the last window, if one exact query has it to itself. */
  static void check(Stage stage, Queries queries, RowAudit rows, Rule common) {
    long end = stage.scheduler().horizon;
    long start = end - Rule.AT_LEAST_3.window;
    List<Queries.Launched> running =
        queries.accepted().stream()
            .filter(query -> query.until() >= end && !queries.wasTerminated(query))
            .toList();
    Oracle oracle = stage.oracle();
    List<Oracle.Source> sound =
        oracle.enrolled().stream()
            .filter(stream -> oracle.rulesOver(stream, start).equals(EnumSet.of(common)))
            .filter(stream -> oracle.reports(stream) == (common == Rule.PROVED))
            .filter(
                stream ->
                    !oracle.isExcused(stream)
                        && oracle.hasReadingsOfNewestDevice(stream, start, end))
            .toList();
    if (running.size() != 1
        || !(common == Rule.PROVED ? Set.of(Shape.LEVELS) : PLAIN).contains(running.get(0).shape())
        || sound.stream().map(Oracle.Source::owner).distinct().count() < ENOUGH_OWNERS) {
      return;
    }
    String query = running.get(0).name();
    WindowRecord last = rows.windowOf(query, "", start);
    Set<String> members = last.releasedStreams();
    List<String> expected = sound.stream().map(Oracle.Source::name).toList();
    Invariant.QUERY_RECOVERS.require(
        members.containsAll(expected),
        () ->
            "the last window of %s should release %s, and its set is %s"
                .formatted(query, expected, members));
    stage.scheduler().count("recovered");
  }
}
