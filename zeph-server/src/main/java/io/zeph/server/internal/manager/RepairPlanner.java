package io.zeph.server.internal.manager;

import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.Repair;
import io.zeph.server.internal.message.Routes;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.planner.Planner;
import io.zeph.server.internal.planner.Planning;
import io.zeph.server.internal.runtime.ServiceContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Answers each of the coordinators' requests for a repair with a plan, or says that none can be.
 */
final class RepairPlanner {
  /** Certificates expire without a message, so a planning is not kept for long. */
  private static final long KEPT_MILLIS = 60_000;

  private record Question(long launch, Period period, List<String> streams) {}

  /** A planning's groups, and the windows at which changes of metadata alter them, by route. */
  private record Planned(
      Question question, Map<String, Group> groups, Map<String, Long> ends, String schemaYaml) {}

  private final ServiceContext service;
  private final ServerOutbox outbox;
  private final Catalog catalog;
  private final PlanPublisher publisher;

  /** After a RETRY, each group asks the same question. */
  private @Nullable Planned latest;

  private long keptSince;

  RepairPlanner(
      ServiceContext service, ServerOutbox outbox, Catalog catalog, PlanPublisher publisher) {
    this.service = service;
    this.outbox = outbox;
    this.catalog = catalog;
    this.publisher = publisher;
  }

  /** The catalog may have changed. */
  void forget() {
    latest = null;
  }

  void answer(Command.PlanRepair request, Planner planner, long now) {
    if (Math.abs(now - keptSince) > KEPT_MILLIS) {
      keptSince = now;
      forget();
    }
    Repair repair = request.repair();
    long launch = Routes.launchOf(repair.route());
    catalog.queries().stream()
        .filter(query -> query.launch() == launch && query.state() != CatalogEntry.State.TERMINATED)
        .findFirst()
        .ifPresentOrElse(query -> answer(query, request, planner), () -> decline(repair));
    outbox.requestCommit();
  }

  private void answer(CatalogEntry.Query query, Command.PlanRepair request, Planner planner) {
    Repair repair = request.repair();
    BoundQuery bound = service.queries().bind(query.source());
    Planned planned =
        plan(bound, new Question(query.launch(), repair.period(), request.streams()), planner);
    Repair granted = repair.until(planned.ends().getOrDefault(repair.route(), Long.MAX_VALUE));
    Group group = planned.groups().get(repair.route());
    // A RETRY with an empty roster still gets its rows, which say why.
    if (group == null
        || !group.protocol().allowsRepairs()
        || (group.roster().isEmpty() && !repair.isRetry())) {
      decline(granted);
      return;
    }
    publisher.publishRepair(
        new PlanDraft(
            query.during(granted.period()), bound, repair.route(), group, planned.schemaYaml()),
        granted);
  }

  private Planned plan(BoundQuery bound, Question question, Planner planner) {
    if (latest == null || !latest.question().equals(question)) {
      long launch = question.launch();
      Planning planning = planner.planRepair(bound, launch, question.period(), question.streams());
      Map<String, Group> groups = new HashMap<>();
      planning.groups().forEach(group -> groups.put(Routes.of(launch, group.identity()), group));
      Map<String, Long> ends = new HashMap<>();
      planning.regroupings().forEach((group, start) -> ends.put(Routes.of(launch, group), start));
      latest = new Planned(question, groups, ends, planning.schemaYaml());
    }
    return latest;
  }

  private void decline(Repair repair) {
    outbox.toCoordinator(repair.route(), new ToCoordinator.NoRepair(repair));
  }
}
