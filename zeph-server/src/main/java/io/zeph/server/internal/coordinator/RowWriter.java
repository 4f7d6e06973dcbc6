package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sealed.RowPart;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import java.util.List;

/** Writes each window's one row. */
final class RowWriter {
  private final ServiceContext service;
  private final ServerOutbox outbox;

  RowWriter(ServiceContext service, ServerOutbox outbox) {
    this.service = service;
    this.outbox = outbox;
  }

  void release(LivePlan plan, Window window, Release release, List<Bytes> sealedPads) {
    if (choosesById(plan)) {
      withhold(plan, window, Withheld.CHOSEN_BY_ID);
      return;
    }
    Row row =
        RowPart.row(
            plan.query(),
            plan.generation().source(),
            plan.generation().labels(),
            window,
            List.of(RowPart.of(plan.generation().id(), release, sealedPads)),
            release.contributors());
    if (outbox.result(plan.plan(), plan.query(), row)) {
      service.counters().count(ServerCounters.Event.WINDOWS_RELEASED);
    } else {
      withhold(plan, window, Withheld.RESULT_TOO_LARGE);
    }
    outbox.requestCommit();
  }

  /** A query of single readings has no row for a window, so there it is only counted. */
  void withhold(LivePlan plan, Window window, Withheld cause) {
    Withheld reason = choosesById(plan) ? Withheld.CHOSEN_BY_ID : cause;
    service.counters().add(ServerCounters.Event.WINDOWS_WITHHELD, reason.code(), 1);
    if (plan.disclosure().scope() != Disclosure.Scope.EVENTS) {
      outbox.result(
          plan.plan(),
          plan.query(),
          plan.query().projection().withheld(plan.generation().labels(), window, reason.code()));
    }
  }

  /**
   * An exact total that selects streams by id is never written. Release 0.1.0 made such plans, and
   * controllers may have answered them before the upgrade.
   */
  private static boolean choosesById(LivePlan plan) {
    return Condition.choosesExactTotalById(plan.disclosure(), plan.query().filter());
  }
}
