package io.zeph.server.internal.manager;

import io.zeph.crypto.internal.identity.Trust;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Sql;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.catalog.Lineages;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.RejectionNotifier;
import io.zeph.server.internal.message.Routes;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.planner.LaunchCheck;
import io.zeph.server.internal.planner.Planner;
import io.zeph.server.internal.planner.PlannerProtocol;
import io.zeph.server.internal.planner.Planning;
import io.zeph.server.internal.planner.Source;
import io.zeph.server.internal.planner.Sources;
import io.zeph.server.internal.revocation.RevocationPublisher;
import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.AnnotationLimits;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.proved.FunctionCheck;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaDefaults;
import io.zeph.shared.internal.schema.SchemaEvolution;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.Suggestions;
import io.zeph.shared.internal.wire.Chunks;
import io.zeph.shared.internal.wire.FormatId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The policy manager: the transformer's role for the commands topic. It keeps schemas, annotations
 * and queries, mirrors them to the catalog topic, and gives each running query its plans.
 */
public final class Manager implements Machine {
  private static final int IDS_PER_MESSAGE = 1000;

  /** A command that has run, and must not run again if somebody sends a copy. */
  record Answered(String command) {}

  private final ServiceContext service;
  private final Table<Answered> answered;
  private final ServerOutbox outbox;
  private final StoredCatalog stored;
  private final Catalog catalog;
  private final Table<GroupState> groups;
  private final Table<RunningQuery.Launching> launches;
  private final PlannerProtocol.Factory plannerProtocols;
  private final Map<Protocol, ManagerProtocol> protocols = new EnumMap<>(Protocol.class);
  private final PlanPublisher publisher;
  private final RepairPlanner repairs;
  private final FeedPublisher feeds;
  private final OldSchemaNotes oldSchemas;
  private final RevocationPublisher revocations;
  private final Map<String, RunningQuery> running = new LinkedHashMap<>();

  public Manager(
      ServiceContext service,
      Store store,
      Effects effects,
      ManagerProtocol.Factory factory,
      PlannerProtocol.Factory plannerProtocols) {
    this.plannerProtocols = plannerProtocols;
    this.service = service;
    service.partitions().pin(store);
    outbox = new ServerOutbox(service, "manager", 0, store, effects);

    groups = new Table<>(store, FormatId.GROUP, GroupState.class);
    launches = new Table<>(store, FormatId.LAUNCH, RunningQuery.Launching.class);
    answered = new Table<>(store, FormatId.ANSWERED_COMMAND, Answered.class);
    stored = new StoredCatalog(store, outbox);
    catalog = stored.catalog();
    revocations = new RevocationPublisher(service, outbox, store);
    ManagerContext context = new ManagerContext(service, outbox, stored, this::markStale);
    for (Protocol protocol : Protocol.values()) {
      protocols.put(protocol, factory.create(protocol, context));
    }
    publisher =
        new PlanPublisher(
            service, outbox, store, protocol -> Objects.requireNonNull(protocols.get(protocol)));
    repairs = new RepairPlanner(service, outbox, catalog, publisher);
    oldSchemas = new OldSchemaNotes(service, outbox, catalog);
    feeds = new FeedPublisher(service, outbox, stored);
    catalog.running().forEach(this::track);
    groups.forEach(group -> Objects.requireNonNull(running.get(group.query())).restore(group));
  }

  @Override
  public Optional<Rejection> handle(byte[] message, long now) {
    return outbox.receive(Command.FORMAT, message, command -> onCommand(command, now));
  }

  @Override
  public void tick(long now) {
    revocations.tick(now);
    protocols.values().forEach(protocol -> protocol.tick(now));
    oldSchemas.tick(now);
    List<Planner> shared = new ArrayList<>(1);
    Supplier<Planner> planner =
        () -> {
          if (shared.isEmpty()) {
            shared.add(planner(now));
          }
          return shared.get(0);
        };
    for (RunningQuery query : List.copyOf(running.values())) {
      if (query.dueAt() <= now) {
        query.step(planner, now);
        feeds.onStep(query, now);
        // A hopping query ends when its coordinator has written the last row.
        if (query.isFinished(now) && !query.isHopping()) {
          end(query, CatalogEntry.State.FINISHED, now);
        } else if (query.hasCaughtUp() && !catalog.hadCaughtUp(query.query(), Machine.NEVER)) {
          stored.put(new CatalogEntry.CaughtUp(query.query().name(), query.query().launch(), now));
        }
      }
    }
  }

  @Override
  public long dueAt() {
    long first = Math.min(oldSchemas.dueAt(), revocations.dueAt());
    for (ManagerProtocol protocol : protocols.values()) {
      first = Math.min(first, protocol.dueAt());
    }
    for (RunningQuery query : running.values()) {
      first = Math.min(first, query.dueAt());
    }
    return first;
  }

  /**
   * Handles input that any role has lost. Nobody knows whose messages those were, so all
   * controllers and coordinators are asked to repeat theirs.
   */
  @Override
  public void onLoss(long now) {
    byte[] wanted =
        Resend.FORMAT.encode(Resend.Wanted.signed(service.topics(), now, service.keys()));
    for (int partition = 0; partition < service.partitions().requests(); partition++) {
      outbox.toController(partition, wanted);
    }
    running.values().forEach(RunningQuery::resume);
    catalog.launches().forEach(this::repeatEnd);
    catalog.queries().stream()
        .filter(query -> query.state() != CatalogEntry.State.TERMINATED)
        // A coordinator that has let a finished query expire would write its rows again.
        .filter(
            query ->
                catalog.endOf(query).map(CatalogEntry.Ended::atMillis).orElse(now)
                    > now - service.timing().rowsKeptMillis())
        .forEach(query -> startDerivation(query, now));
    askForErasures();
    outbox.toAllCoordinators(new ToCoordinator.ResumeRecovery(now));
    outbox.requestCommit();
  }

  private void onCommand(Command command, long now) {
    if (command instanceof Command.PlanRepair request) {
      repairs.answer(request, planner(now), now);
      return;
    }
    repairs.forget();
    if (command instanceof Command.Annotate annotate) {
      annotate(annotate.signed(), now);

    } else if (command instanceof Command.RegisterSchema schema) {
      answer(schema.id(), () -> register(schema.yaml()));
    } else if (command instanceof Command.Launch launch) {
      answer(launch.id(), () -> launch(launch.name(), launch.source(), launch.period(), now));
    } else if (command instanceof Command.Terminate terminate) {
      answer(terminate.id(), () -> terminate(terminate.name(), now));
    } else if (command instanceof Command.Retry retry) {
      answer(retry.id(), () -> retry(retry.name(), retry.period(), now));
    } else if (command instanceof Command.CaughtUp caughtUp) {
      running.values().forEach(query -> query.onCaughtUp(caughtUp.route()));
    } else if (command instanceof Command.Republish lost) {
      running.values().forEach(query -> query.onLost(lost.route(), lost.plan()));
    } else if (command instanceof Command.Revocations lists) {
      if (revocations.receive(lists.notice())) {
        running.values().forEach(RunningQuery::markStale);
      }
    } else if (command instanceof Command.Erased erased) {
      erased.streams().forEach(this::erase);
    } else if (command instanceof Command.Lost) {
      onLoss(now);
    } else if (command instanceof Command.Finished finished) {
      onFinished(finished.route(), now);
    } else {
      protocols.values().forEach(protocol -> protocol.onCommand(command));
    }
  }

  private void answer(String id, Supplier<String> action) {
    if (answered.get(Key.of(id)).isPresent()) {
      countRejected(Rejection.REPLAYED);
      return;
    }
    answered.put(Key.of(id), new Answered(id));
    CatalogEntry.Outcome outcome;
    try {
      outcome = new CatalogEntry.Outcome(id, CatalogEntry.Verdict.DONE, action.get());
    } catch (InvalidInputException e) {
      outcome =
          new CatalogEntry.Outcome(
              id, CatalogEntry.Verdict.INVALID, String.valueOf(e.getMessage()));
    } catch (PolicyRefusedException e) {
      outcome =
          new CatalogEntry.Outcome(
              id, CatalogEntry.Verdict.REFUSED, String.valueOf(e.getMessage()));
    }
    outbox.toCatalog(outcome.key(), CatalogEntry.FORMAT.encode(outcome));
    outbox.requestCommit();
  }

  /** A controller that was restored from before an erasure cannot repeat it, but a shard can. */
  private void askForErasures() {
    catalog.streamIds().stream()
        .sorted()
        .collect(Collectors.groupingBy(service.partitions()::ofStream))
        .forEach(
            (shard, ids) ->
                Chunks.of(ids, IDS_PER_MESSAGE)
                    .forEach(some -> outbox.toShards(List.of(shard), new ToShard.Listed(some))));
  }

  private void erase(String stream) {
    catalog.stream(stream)
        .ifPresent(
            old -> {
              markChanged(old);
              stored.put(
                  new CatalogEntry.Erasures(
                      old.schema(), catalog.erasedStreamsOf(old.schema()) + 1));
            });
    stored.remove(CatalogEntry.Enrolled.keyOf(stream));
    protocols.values().forEach(protocol -> protocol.onErasure(stream));
  }

  private void annotate(SignedAnnotation signed, long now) {
    Annotation annotation = signed.annotation();
    if (annotation.erased()) {
      erase(annotation.stream());
      return;
    }
    catalog.stream(annotation.stream()).ifPresent(this::markChanged);
    if (catalog.stream(annotation.stream()).isEmpty()
        && catalog.streamCount(Trust.parseUnverified(annotation.certificate()).name())
            >= AnnotationLimits.MAX_STREAMS_PER_OWNER) {
      countRejected(Rejection.TOO_MANY_STREAMS);
      new RejectionNotifier(service, outbox)
          .ofAnnotation(annotation, Rejection.TOO_MANY_STREAMS, now);
    } else {
      stored.put(new CatalogEntry.Enrolled(annotation.stream(), signed));
      protocols.values().forEach(protocol -> protocol.onAnnotation(annotation.stream(), now));
      CatalogStream stream = catalog.stream(annotation.stream()).orElseThrow();
      markChanged(stream);
      revocations.greet(stream.party().id());
    }
  }

  private void countRejected(Rejection reason) {
    service.counters().add(ServerCounters.Event.RECORDS_REJECTED, reason.code(), 1);
  }

  private String register(String yaml) {
    Schema written = SchemaParser.parse("schema", yaml);
    Optional<Catalog.Versioned> known = catalog.schema(written.name());
    if (known.isPresent() && SchemaDefaults.isSame(written, known.get().schema())) {
      return "Schema %s is unchanged, at version %d."
          .formatted(written.name(), known.get().version());
    }
    FunctionCheck.require("schema", written);
    Schema schema = catalog.defaultsFor(written.name()).apply("schema", written);
    known.ifPresent(old -> SchemaEvolution.check(old.schema(), schema));
    int version = known.map(Catalog.Versioned::version).orElse(0) + 1;
    stored.put(new CatalogEntry.SchemaText(schema.name(), version, schema.yaml()));
    markStale(schema.name());
    return "Registered schema %s, version %d.".formatted(schema.name(), version);
  }

  private String launch(String name, QuerySource text, Period period, long now) {
    Bound any =
        Binder.bindStored(
            text.sql(),
            SchemaParser.parse("schema", text.schemaYaml()),
            new Lineages(catalog, service.queries()).named());
    LaunchCheck.requireFreeName(catalog, name);
    long order =
        Math.max(
            now,
            catalog.queries().stream().mapToLong(CatalogEntry.Query::launch).max().orElse(0) + 1);
    CatalogEntry.Query query =
        new CatalogEntry.Query(
            name,
            order,
            text,
            period.fromMillis(),
            period.untilMillis(),
            CatalogEntry.State.RUNNING);
    Sources sources = new Sources(service, catalog, now);
    Optional<Source> source = sources.preferred(name, any, period);
    if (source.isPresent()) {
      return derive(query, any, source.get(), now);
    }
    BoundQuery bound = service.queries().bind(text);
    LaunchCheck.requireFewPastWindows(bound, period, now);
    Planning planning = planner(now).plan(bound, order, period);
    try {
      LaunchCheck.require(catalog, name, bound, planning);
    } catch (PolicyRefusedException refusal) {
      return derive(query, bound, sources.insteadOf(refusal, name, bound, period, planning), now);
    }
    takeName(name, now);
    feeds.register(query, query);
    track(query).launch(planning, now);
    feeds.start(query, now);
    return "Launched %s from %s: %d of %d matching streams qualify. Rows go to %s.%s"
        .formatted(
            name,
            Instant.ofEpochMilli(period.fromMillis()),
            planning.qualifying(),
            planning.matching(),
            ServerOutbox.resultTopic(service.topics(), name, bound),
            planning.conflictNotes());
  }

  private String derive(CatalogEntry.Query asked, Bound bound, Source source, long now) {
    CatalogEntry.Query query = asked.during(source.period());
    List<QuerySource> lineage = new Lineages(catalog, service.queries()).of(source.launch());
    lineage.add(query.source());
    LaunchCheck.requireFits(lineage);
    takeName(query.name(), now);
    feeds.register(query, source.launch());
    startDerivation(query, now);
    return "Launched %s from %s: it is derived from the %s of %s, and spends nothing. Rows go to %s."
        .formatted(
            query.name(),
            Instant.ofEpochMilli(query.fromMillis()),
            service.queries().derivation(lineage).input(),
            source.launch().name(),
            ServerOutbox.resultTopic(service.topics(), query.name(), bound));
  }

  private void startDerivation(CatalogEntry.Query query, long now) {
    feeds.start(query, now);
    // Its source's next step tells the coordinators how far that has come.
    Optional.ofNullable(running.get(catalog.sourceOf(query).orElse(query).name()))
        .ifPresent(RunningQuery::wake);
  }

  private void takeName(String name, long now) {
    catalog
        .query(name)
        .filter(old -> old.state() == CatalogEntry.State.FINISHED)
        .ifPresent(this::cancelRecovery);
    // Release 0.1.0 kept an ended query only under its name.
    catalog
        .query(name)
        .filter(old -> catalog.endOf(old).isEmpty())
        .ifPresent(old -> stored.put(new CatalogEntry.Ended(old, now)));
  }

  /** The route is a group's, or that of a derived query's home. */
  private void onFinished(String route, long now) {
    running.values().forEach(query -> query.onFinished(route));
    catalog.queries().stream()
        .filter(
            query ->
                query.state() == CatalogEntry.State.RUNNING
                    && route.equals(Routes.homeOf(query.launch())))
        .findFirst()
        .ifPresent(query -> end(query, CatalogEntry.State.FINISHED, now));
  }

  private void end(CatalogEntry.Query query, CatalogEntry.State state, long now) {
    RunningQuery tracked = running.get(query.name());
    if (tracked == null) {
      markEnded(query, state, now);
      outbox.requestCommit();
    } else {
      end(tracked, state, now);
    }
  }

  private String terminate(String name, long now) {
    CatalogEntry.Query query = unterminated(name);
    end(query, CatalogEntry.State.TERMINATED, now);
    cancelRecovery(query);
    return "Terminated " + query.name() + "." + feeds.dependentsOf(query);
  }

  private String retry(String name, Period asked, long now) {
    CatalogEntry.Query query = unterminated(name);
    Optional<CatalogEntry.Query> source = catalog.sourceOf(query);
    if (source.isPresent()) {
      throw new InvalidInputException(
          "%s is derived, and follows its source's rows; RETRY %s"
              .formatted(query.name(), Sql.spelling(source.get().name())));
    }
    Windows windows = service.queries().bind(query.source()).disclosure().windows();
    Period run = query.period().within(new Period(0, windows.at(now).start()));
    Period period = asked.within(run);
    if (period.isEmpty()) {
      throw new InvalidInputException(
          "%s has run no window in that time; its first begins at %s. For other time, launch a query with START_TIME and END_TIME"
              .formatted(query.name(), Instant.ofEpochMilli(query.fromMillis())));
    }
    outbox.toAllCoordinators(new ToCoordinator.Retry(query.launch(), period));
    return "Retrying %s from %s to %s. Windows without a released row run again."
        .formatted(
            query.name(),
            Instant.ofEpochMilli(period.fromMillis()),
            Instant.ofEpochMilli(period.untilMillis()));
  }

  /** A finished query counts too, since its windows can still recover. */
  private CatalogEntry.Query unterminated(String name) {
    return catalog
        .query(name)
        .filter(query -> query.state() != CatalogEntry.State.TERMINATED)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "no query named %s is running.%s"
                        .formatted(name, Suggestions.didYouMean(name, running.keySet()))));
  }

  /** A coordinator that has missed a query's end would go on with it for ever. */
  private void repeatEnd(CatalogEntry.Query query) {
    boolean latest = catalog.query(query.name()).filter(query::equals).isPresent();
    if (!latest || query.state() == CatalogEntry.State.TERMINATED) {
      cancelRecovery(query);
    } else if (query.state() == CatalogEntry.State.FINISHED) {
      outbox.toAllCoordinators(new ToCoordinator.Finish(query.launch()));
    }
  }

  private void cancelRecovery(CatalogEntry.Query query) {
    outbox.toAllCoordinators(new ToCoordinator.Cancel(query.launch()));
  }

  private void end(RunningQuery query, CatalogEntry.State state, long now) {
    feeds.onEnd(query, state, now);
    query.end(state);
    running.remove(query.query().name());
    markEnded(query.query(), state, now);
    // Its attributes are free for the others now.
    markStale(query.schema());
    outbox.requestCommit();
  }

  private void markEnded(CatalogEntry.Query query, CatalogEntry.State state, long now) {
    stored.put(query.with(state));
    stored.put(new CatalogEntry.Ended(query.with(state), now));
  }

  private RunningQuery track(CatalogEntry.Query query) {
    RunningQuery tracked = new RunningQuery(query, service, outbox, publisher, groups, launches);
    running.put(query.name(), tracked);
    return tracked;
  }

  private void markChanged(CatalogStream stream) {
    running.values().stream()
        .filter(query -> query.schema().equals(stream.schema()))
        .forEach(query -> query.markChanged(stream));
  }

  private void markStale(String schema) {
    running.values().stream()
        .filter(query -> query.schema().equals(schema))
        .forEach(RunningQuery::markStale);
  }

  private Planner planner(long now) {
    return Planner.of(service, catalog, now, plannerProtocols);
  }
}
