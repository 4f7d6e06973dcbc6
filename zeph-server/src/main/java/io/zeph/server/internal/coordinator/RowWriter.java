package io.zeph.server.internal.coordinator;

import io.zeph.query.internal.derived.SourceRow;
import io.zeph.query.internal.result.Projection;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.result.RowNotes;
import io.zeph.query.internal.sealed.RowPart;
import io.zeph.server.internal.derived.Feeder;
import io.zeph.server.internal.message.Feed;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.Routes;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes the rows of windows, and counts them. */
final class RowWriter {
  private final ServiceContext service;
  private final ServerOutbox outbox;
  private final Feeder feeder;

  RowWriter(ServiceContext service, ServerOutbox outbox, Feeder feeder) {
    this.feeder = feeder;
    this.service = service;
    this.outbox = outbox;
  }

  /**
   * Returns why the row cannot be written, if it cannot.
   *
   * @param plan the one that first ran the window
   * @param rows how many the window has had, with those that HAVING left out
   */
  Optional<Withheld> release(
      LivePlan plan, Window window, List<RowPart> parts, int contributors, int rows) {
    if (choosesById(plan)) {
      return Optional.of(Withheld.CHOSEN_BY_ID);
    }
    Row row = rowOf(plan, window, parts, contributors);
    int written = rows - unwritten(plan, window, parts, rows);
    boolean hopping = plan.query().windows().isHopping();
    // As a tombstone does in ksqlDB, a filtered row takes the place of one that was written.
    boolean omitted =
        !hopping && row.isFiltered() && written == 0 && !plan.query().projection().marksFiltered();
    if (!omitted && !write(plan, window, row, null, written)) {
      return Optional.of(Withheld.RESULT_TOO_LARGE);
    }
    if (!omitted && plan.query().recipient() == null) {
      SourceRow kept = keptOf(plan, window, row, null);
      boolean feedsTotals = hopping || !plan.query().projection().hasHaving();
      feeder.keep(feedOf(plan), feedsTotals ? kept.withTotals(plan.query(), parts) : kept);
    }
    countReleased(plan, window, parts.size(), rows);
    return Optional.empty();
  }

  void countReleased(LivePlan plan, Window window, int parts, int rows) {
    String query = plan.plan().query();
    service.queryMetrics().released(query, window.end());
    if (parts > 1) {
      service.queryMetrics().revised(query);
      return;
    }
    service.counters().count(ServerCounters.Event.WINDOWS_RELEASED);
    if (rows > 0) {
      service.queryMetrics().recovered(query);
    }
  }

  /** A query of single readings has no row for a window, so there it is only counted. */
  void withhold(LivePlan plan, Window window, Withheld cause, @Nullable Long retryUntil, int rows) {
    String reason = (choosesById(plan) ? Withheld.CHOSEN_BY_ID : cause).code();
    service.counters().add(ServerCounters.Event.WINDOWS_WITHHELD, reason, 1);
    service.queryMetrics().withheld(plan.plan().query(), reason);
    if (plan.disclosure().scope() != Disclosure.Scope.EVENTS) {
      Row row = plan.query().projection().withheld(plan.generation().labels(), window, reason);
      write(plan, window, row, retryUntil, rows);
      if (plan.query().recipient() == null) {
        feeder.keep(feedOf(plan), keptOf(plan, window, row, retryUntil));
      }
    }
  }

  /** How many first revisions HAVING left out, so that the first one written is number 0. */
  private static int unwritten(LivePlan plan, Window window, List<RowPart> parts, int rows) {
    Projection projection = plan.query().projection();
    int earlier = parts.size() - 1;
    if (!projection.hasHaving() || projection.marksFiltered() || rows != earlier) {
      return 0;
    }
    int count = 0;
    while (count < earlier && rowOf(plan, window, parts.subList(0, count + 1), 0).isFiltered()) {
      count++;
    }
    return count;
  }

  private static Row rowOf(LivePlan plan, Window window, List<RowPart> parts, int contributors) {
    Generation generation = plan.generation();
    return RowPart.row(
        plan.query(), generation.source(), generation.labels(), window, parts, contributors);
  }

  private static Feed feedOf(LivePlan plan) {
    return new Feed(Routes.launchOf(plan.route()), false);
  }

  private static SourceRow keptOf(
      LivePlan plan, Window window, Row row, @Nullable Long retryUntil) {
    return SourceRow.of(
        Routes.groupOf(plan.route()),
        window,
        plan.query(),
        row,
        retryUntil == null ? 0 : retryUntil);
  }

  private boolean write(
      LivePlan plan, Window window, Row row, @Nullable Long retryUntil, int rows) {
    // A hopping query's rows are derived from these steps.
    if (plan.query().windows().isHopping()) {
      return true;
    }
    // A past window's roster has owners who enrolled after it, so it says little of what to expect.
    boolean live = window.end() > Routes.launchOf(plan.route());
    RowNotes notes = new RowNotes(live ? plan.owners() : null, retryUntil, rows);
    return outbox.result(
        plan.plan(), plan.query(), plan.query().projection().annotated(row, notes));
  }

  /**
   * An exact total that selects streams by id is never written. Release 0.1.0 made such plans, and
   * controllers may have answered them before the upgrade.
   */
  private static boolean choosesById(LivePlan plan) {
    return Condition.choosesExactTotalById(plan.disclosure(), plan.query().filter());
  }
}
