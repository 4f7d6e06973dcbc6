package io.zeph.server.internal.explain;

import io.zeph.query.internal.derived.Derivation;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.Lineages;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.InternalChannel;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.planner.LaunchCheck;
import io.zeph.server.internal.planner.Planner;
import io.zeph.server.internal.planner.Planning;
import io.zeph.server.internal.planner.Source;
import io.zeph.server.internal.planner.Sources;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/** Answers one EXPLAIN or DESCRIBE from the catalog, in pairs of property and value. */
public final class Explainer {
  private static final String TOO_MUCH_WORK =
      "which windows spent time, budgets or consent will keep back, since there are too many"
          + " streams and earlier queries to work that out. A shorter time may help";

  /**
   * @param lastingMicros the greatest epsilon for which the budgets would last
   */
  record Prediction(LaunchOutcome outcome, List<List<String>> lines, long lastingMicros) {}

  private final ServiceContext service;
  private final Catalog catalog;
  private final RowSource rows;
  private final long now;
  private final Lineages lineages;
  private final Sources sources;
  private final WorkLimit work = new WorkLimit();

  public Explainer(ServiceContext service, Catalog catalog, RowSource rows, long now) {
    this.service = service;
    this.catalog = catalog;
    this.rows = rows;
    this.now = now;
    lineages = new Lineages(catalog, service.queries());
    sources = new Sources(service, catalog, now);
  }

  /**
   * What launching a query now would do, and then its plan.
   *
   * @throws InvalidInputException as a launch would, if the query cannot even be planned
   */
  public List<List<String>> explain(Bound query) {
    String name = Objects.requireNonNullElse(query.name(), "");
    Period period = LaunchCheck.require(query, Period.of(query, now));
    Optional<Source> source = sources.preferred(name, query, period);
    Prediction prediction =
        source.isPresent() ? derived(name, query, source.get()) : predict(query.base());
    List<List<String>> lines = new ArrayList<>(List.of(prediction.outcome().line()));
    lines.addAll(prediction.lines());
    return lines;
  }

  /** A query for an attribute that can be launched now, if a simple one can. */
  public String draft(Schema schema, Attribute attribute) {
    return new Drafter(this, catalog, schema, attribute, now).draft();
  }

  public OwnerChoices choices(Schema schema) {
    Map<CatalogEntry.Query, Planning> running = new LinkedHashMap<>();
    for (CatalogEntry.Query launch : catalog.running()) {
      if (service.queries().bind(launch.source()).schema().name().equals(schema.name())) {
        running.put(launch, currentPlan(launch));
      }
    }
    return new OwnerChoices(catalog, schema.name(), running);
  }

  Prediction predict(BoundQuery query) {
    Period period = LaunchCheck.require(query, Period.of(query, now));
    LaunchCheck.requireFewPastWindows(query, period, now);
    Planning planning =
        Planner.of(service, catalog, now, Protocols::forPlanner)
            .plan(query, Long.MAX_VALUE, period);
    LaunchCheck.requireNoOverflow(query, planning);
    CatalogEntry.Query launch =
        new CatalogEntry.Query(
            Objects.requireNonNullElse(query.name(), ""),
            now,
            new QuerySource(query.sql(), query.schema().yaml()),
            period.fromMillis(),
            period.untilMillis(),
            CatalogEntry.State.RUNNING);
    List<List<String>> plan =
        DerivedExplanation.withHops(
            Explanation.of(query, period.fromMillis(), period, planning, service.timing()), query);
    List<List<String>> lines = new ArrayList<>();
    try {
      Optional<Source> instead = admit(launch, query, planning);
      if (instead.isPresent()) {
        return derived(launch.name(), query, instead.get());
      }
    } catch (InvalidInputException | PolicyRefusedException e) {
      lines.add(List.of("refusal", String.valueOf(e.getMessage())));
      lines.addAll(plan);
      return new Prediction(LaunchOutcome.REFUSED, lines, Long.MAX_VALUE);
    }
    lines.addAll(conflicts(planning));
    try {
      Forecast forecast = forecast(launch, query, planning);
      lines.addAll(forecast.lines());
      lines.addAll(plan);
      return new Prediction(forecast.outcome(), lines, forecast.lastingMicros());
    } catch (WorkLimit.Exceeded e) {
      lines.add(List.of(Gap.Kind.UNKNOWN.property, TOO_MUCH_WORK));
      lines.addAll(plan);
      return new Prediction(LaunchOutcome.UNCERTAIN, lines, Long.MAX_VALUE);
    }
  }

  /** A launch's plan for the windows that have not begun. */
  public List<List<String>> describe(CatalogEntry.Query launch) {
    List<List<String>> lines =
        new ArrayList<>(
            catalog
                .sourceOf(launch)
                .map(
                    source ->
                        DerivedExplanation.of(
                            lineages.derivation(launch).orElseThrow(),
                            new Source(source, sources.covered(source), launch.period())))
                .orElseGet(() -> describePlan(launch)));
    lineages.fedBy(launch).forEach(each -> lines.add(List.of("feeds", each.name())));
    return lines;
  }

  private List<List<String>> describePlan(CatalogEntry.Query launch) {
    BoundQuery query = service.queries().bind(launch.source());
    Planning planning = currentPlan(launch);
    LaunchCheck.requireNoOverflow(query, planning);
    List<List<String>> lines = new ArrayList<>(conflicts(planning));
    lines.addAll(
        DerivedExplanation.withHops(
            Explanation.of(
                query, launch.fromMillis(), remainder(launch), planning, service.timing()),
            query));
    long erased = catalog.erasedStreamsOf(query.schema().name());
    if (erased > 0) {
      lines.add(List.of("streams erased", erased + " of this schema, by their owners"));
    }
    return lines;
  }

  /** For a derived query, that of its source. */
  public Planning currentPlan(CatalogEntry.Query launch) {
    Optional<CatalogEntry.Query> source = catalog.sourceOf(launch);
    if (source.isPresent()) {
      return currentPlan(source.get());
    }
    return Planner.of(service, catalog, now, Protocols::forPlanner)
        .plan(service.queries().bind(launch.source()), launch.launch(), remainder(launch));
  }

  private Forecast forecast(CatalogEntry.Query launch, BoundQuery query, Planning planning) {
    Window time = new Window(launch.fromMillis(), launch.untilMillis());
    return new Forecast(
        new Spender(launch, query, List.of(time)),
        planning,
        new EarlierQueries(
            service, catalog, rows, query, planning, time, budgetTime(time, planning), work, now),
        new ConsentGaps(catalog, query, time, now),
        work,
        now);
  }

  /**
   * The checks of a launch with a plan. Returns the source that it would be derived from instead.
   */
  private Optional<Source> admit(CatalogEntry.Query launch, BoundQuery query, Planning planning) {
    admit(launch.name(), query, launch.period());
    try {
      LaunchCheck.require(catalog, launch.name(), query, planning);
      return Optional.empty();
    } catch (PolicyRefusedException refusal) {
      return Optional.of(
          sources.insteadOf(refusal, launch.name(), query, launch.period(), planning));
    }
  }

  /** The analyst's checks of any launch, and the policy manager's first. */
  private void admit(String name, Bound query, Period period) {
    LaunchCheck.requireResultTopic(
        service.topics(), ServerOutbox.resultTopic(service.topics(), name, query));
    Command command =
        new Command.Launch(
            UUID.randomUUID().toString(),
            name,
            new QuerySource(query.sql(), query.schema().yaml()),
            period);
    LaunchCheck.requireFits(new InternalChannel(service).seal(command));
    LaunchCheck.requireFreeName(catalog, name);
  }

  private Prediction derived(String name, Bound query, Source source) {
    List<List<String>> lines =
        new ArrayList<>(
            DerivedExplanation.of(new Derivation(query, lineages.bound(source.launch())), source));
    try {
      admit(name, query, source.period());
    } catch (InvalidInputException e) {
      lines.add(0, List.of("refusal", String.valueOf(e.getMessage())));
      return new Prediction(LaunchOutcome.REFUSED, lines, Long.MAX_VALUE);
    }
    return new Prediction(LaunchOutcome.DERIVED, lines, Long.MAX_VALUE);
  }

  private static List<List<String>> conflicts(Planning planning) {
    return planning.conflicts().stream()
        .map(conflict -> List.of("in the way", conflict.describe()))
        .toList();
  }

  /** Widens a time to whole periods of every budget on the rosters. */
  private static Window budgetTime(Window time, Planning planning) {
    long from = time.start();
    long until = time.end();
    for (Budget budget :
        planning.groups().stream()
            .flatMap(group -> group.roster().stream())
            .flatMap(member -> member.demands().budgets().values().stream())
            .distinct()
            .toList()) {
      from = Math.min(from, budget.periodStart(time.start()));
      if (until != Spans.NEVER) {
        until = Math.max(until, BudgetForecast.periodAt(budget, time.end() - 1).end());
      }
    }
    return new Window(from, until);
  }

  /** The windows that have not begun, or all if there are none. */
  private Period remainder(CatalogEntry.Query launch) {
    Period whole = launch.period();
    BoundQuery query = service.queries().bind(launch.source());
    Period rest = whole.from(query.disclosure().windows().at(now).end());
    return rest.isEmpty() ? whole : rest;
  }
}
