package io.zeph.server.internal.planner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.runtime.QueryCache;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.proved.ProofKeys;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans queries against the catalog as it stands at one moment. An attribute of a stream belongs to
 * the earliest exact query that has the stream on its roster. The planner only predicts: every
 * controller decides for itself.
 */
public final class Planner {
  /** An earlier query, for the period that it shares with the one being planned. */
  private record Rival(long launch, Period period) {}

  private final Catalog catalog;
  private final QueryCache queries;
  private final String service;
  private final Trust trust;
  private final List<Identity> trustees;
  private final long now;
  private final Function<FunctionShape, Optional<ProofKeys>> proofKeys;
  private final PlannerProtocol.Factory protocols;
  private final Map<Rival, Planning> rivals = new HashMap<>();

  public Planner(
      Catalog catalog,
      QueryCache queries,
      String service,
      Trust trust,
      List<Identity> trustees,
      Function<FunctionShape, Optional<ProofKeys>> proofKeys,
      long now,
      PlannerProtocol.Factory protocols) {
    this.proofKeys = proofKeys;
    this.protocols = protocols;
    this.trustees = trustees;
    this.catalog = catalog;
    this.queries = queries;
    this.service = service;
    this.trust = trust;
    this.now = now;
  }

  public static Planner of(
      ServiceContext service, Catalog catalog, long now, PlannerProtocol.Factory protocols) {
    return new Planner(
        catalog,
        service.queries(),
        service.name(),
        service.trust(),
        service.trustees(now),
        shape -> service.proofKeys(shape, now),
        now,
        protocols);
  }

  /**
   * Plans a query. Running queries with a lower {@code launch} have the first claim to attributes.
   */
  public Planning plan(BoundQuery query, long launch, Period period) {
    Claims taken = claims(query.outputMap(), launch, period);
    return plan(query, period, catalog.streamsOf(query.schema().name()), taken, false);
  }

  /** Plans some of a query's groups. The result may have parts of others too. */
  public Planning planGroups(
      BoundQuery query, long launch, Period period, Set<Map<String, String>> groups) {
    String schema = query.schema().name();
    Grouping grouping = new Grouping(query);
    Collection<CatalogStream> streams =
        query.disclosure().scope() != Disclosure.Scope.POPULATION
            ? groups.stream()
                .map(group -> Objects.requireNonNull(group.get(MetadataAttribute.STREAM_ID)))
                .sorted()
                .flatMap(id -> catalog.stream(id).stream())
                .filter(stream -> stream.schema().equals(schema))
                .toList()
            : query.groupBy().isEmpty()
                ? catalog.streamsOf(schema)
                : catalog.streamsOf(schema).stream()
                    .filter(stream -> grouping.identitiesOf(stream).anyMatch(groups::contains))
                    .toList();
    return plan(query, period, streams, claims(query.outputMap(), launch, period), false);
  }

  /** The groups of a query that a stream can be in, at any time. */
  public static List<Map<String, String>> groupsOf(BoundQuery query, CatalogStream stream) {
    return new Grouping(query).identitiesOf(stream).toList();
  }

  /** See {@link Planning.Basis}. */
  public @Nullable List<Bytes> trusted() {
    return trust.vouchesAt(Instant.ofEpochMilli(now))
        ? Stream.concat(
                trust.revocations().ids().stream(), trustees.stream().map(Identity::certificate))
            .toList()
        : null;
  }

  /**
   * Plans windows that a query has run before. Streams that are named were on its roster then, so
   * no other query claims them. If none is named, all are considered.
   */
  public Planning planRepair(BoundQuery query, long launch, Period period, List<String> streams) {
    String schema = query.schema().name();
    if (streams.isEmpty()) {
      Claims taken = claims(query.outputMap(), launch, period);
      return plan(query, period, catalog.streamsOf(schema), taken, true);
    }
    List<CatalogStream> named =
        streams.stream()
            .flatMap(id -> catalog.stream(id).stream())
            .filter(stream -> stream.schema().equals(schema))
            .toList();
    return plan(query, period, named, new Claims(period), true);
  }

  private Planning plan(
      BoundQuery query,
      Period period,
      Collection<CatalogStream> streams,
      Claims taken,
      boolean repair) {
    OutputMap map = query.outputMap();
    Schema latest =
        catalog.schema(query.schema().name()).map(Catalog.Versioned::schema).orElse(query.schema());
    PlannerContext context =
        new PlannerContext(query, latest, catalog, service, trustees, proofKeys, now);
    ProtocolSelector selector = new ProtocolSelector(context, protocols);
    Screening screening = new Screening(context, selector, period, trust, now, repair);
    boolean noisy = query.disclosure().noisy();
    Set<String> chargedOwners = new HashSet<>();
    SortedMap<Refusal, Integer> leftOut = new TreeMap<>();
    Consumer<Refusal> leaveOut = refusal -> leftOut.merge(refusal, 1, Integer::sum);
    boolean population = query.disclosure().scope() == Disclosure.Scope.POPULATION;
    Map<Map<String, String>, List<Candidate>> members = new LinkedHashMap<>();
    Map<Map<String, String>, List<CatalogStream>> uncertified = new HashMap<>();
    if (population && query.groupBy().isEmpty()) {
      members.put(Map.of(), new ArrayList<>());
    }
    Grouping grouping = new Grouping(query);
    Moves moves = new Moves(query, grouping, taken.filters, period, now);
    int matching = 0;
    int allowing = 0;
    for (CatalogStream stream : streams) {
      boolean joinsLater = moves.follow(stream);
      Map<String, String> metadata = stream.metadataAt(period.fromMillis());
      if (!query.filter().matches(stream.id(), metadata)) {
        allowing += joinsLater && !screening.of(stream).isRefused() ? 1 : 0;
        continue;
      }
      matching++;
      List<Candidate> group =
          members.computeIfAbsent(
              grouping.identityOf(stream.id(), metadata), unused -> new ArrayList<>());
      Checked<Candidate> answer = screening.of(stream);
      if (answer.isRefused()) {
        // A device that still awaits its light server's receipt will join later.
        allowing += answer.refusal() == Refusal.NOT_REGISTERED ? 1 : 0;
        leaveOut.accept(answer.refusal());
        if (answer.refusal() == Refusal.CERTIFICATE_INVALID) {
          uncertified
              .computeIfAbsent(
                  grouping.identityOf(stream.id(), metadata), unused -> new ArrayList<>())
              .add(stream);
        }
      } else if (taken.holdAny(answer.value(), noisy)) {
        leaveOut.accept(Refusal.ATTRIBUTE_IN_USE);
        taken.leaveOut(answer.value(), noisy);
      } else if (noisy
          && answer.value().contribution().isChargedPerOwner()
          && !chargedOwners.add(stream.owner().name())) {
        // The limit holds across all groups.
        leaveOut.accept(Refusal.ONE_STREAM_PER_OWNER);
      } else {
        allowing++;
        group.add(answer.value());
      }
    }
    List<Group> groups = new ArrayList<>();
    members.forEach(
        (identity, candidates) -> {
          if (population || !candidates.isEmpty()) {
            Group group =
                group(query, map, selector, grouping, period, identity, candidates, leaveOut);
            if (group.roster().isEmpty() && uncertified.containsKey(identity)) {
              List<Candidate> all = new ArrayList<>(candidates);
              uncertified.get(identity).stream()
                  .map(stream -> screening.of(stream, true))
                  .filter(answer -> !answer.isRefused() && !taken.holdAny(answer.value(), noisy))
                  .forEach(answer -> all.add(answer.value()));
              boolean wouldDo =
                  !group(query, map, selector, grouping, period, identity, all, refusal -> {})
                      .roster()
                      .isEmpty();
              group = wouldDo ? group.emptyFor(Withheld.CERTIFICATES_INVALID) : group;
            }
            groups.add(group);
          }
        });
    return new Planning(
        groups,
        matching,
        allowing,
        leftOut,
        taken.conflicts(),
        Math.min(screening.nextValidityStart(), moves.coming()),
        moves.past(),
        latest.yaml(),
        new Planning.Basis(
            trusted(),
            screening.holdsUntil(),
            taken.filters.isEmpty() && !screening.hasSeenReports()));
  }

  private static Group group(
      BoundQuery query,
      OutputMap map,
      ProtocolSelector selector,
      Grouping grouping,
      Period period,
      Map<String, String> identity,
      List<Candidate> candidates,
      Consumer<Refusal> leaveOut) {
    RosterSelection selection = new RosterSelection(query, leaveOut);
    ProtocolChoice choice =
        selector.choose(
            candidates,
            (tried, some) ->
                new RosterSelection(query, refusal -> {})
                    .pick(some, takesOnePerOwner(map, tried, some)));
    List<Candidate> willing = ProtocolSelector.accepting(choice, candidates, leaveOut);
    List<Candidate> roster = selection.pick(willing, takesOnePerOwner(map, choice, willing));
    List<Distortion> distortions =
        roster.stream()
            .<Distortion>mapMulti((each, sink) -> each.demands().distortions().forEach(sink))
            .distinct()
            .toList();
    Withheld emptyReason = Withheld.POPULATION_BELOW_MINIMUM;
    Optional<Refusal> tooLarge =
        roster.isEmpty() ? Optional.empty() : tooLarge(map, roster.size(), distortions, choice);
    if (tooLarge.isPresent()) {
      roster.forEach(each -> leaveOut.accept(tooLarge.get()));
      roster = List.of();
      emptyReason = Withheld.COULD_OVERFLOW;
    }
    if (Condition.choosesExactTotalById(query.disclosure(), query.filter())) {
      emptyReason = Withheld.CHOSEN_BY_ID;
    }
    Map<String, String> labels = new TreeMap<>(identity);
    if (query.disclosure().scope() != Disclosure.Scope.POPULATION) {
      labels.putAll(candidates.get(0).stream().metadataAt(period.fromMillis()));
      labels.putAll(identity);
    }
    int counted = RosterSelection.countedOwners(roster);
    int colluders = RosterSelection.colluders(roster, counted);
    ProtocolChoice chosen = choice.canRun(roster) ? choice : selector.defaultChoice();
    return new Group(
        identity,
        labels,
        grouping.filterOf(identity, labels),
        roster,
        counted,
        selection.floor(roster, colluders),
        colluders,
        distortions,
        emptyReason,
        chosen,
        chosen.thirdParties(roster));
  }

  /**
   * Noise allows for one stream of each owner. The same limit applies if the roster would be too
   * large, so that one owner with many streams cannot block the result.
   */
  private static boolean takesOnePerOwner(
      OutputMap map, ProtocolChoice choice, List<Candidate> candidates) {
    return map.disclosure().noisy()
        || (candidates.size() > 1
            && tooLarge(map, candidates.size(), List.of(), choice).isPresent());
  }

  private static Optional<Refusal> tooLarge(
      OutputMap map, int streams, List<Distortion> distortions, ProtocolChoice choice) {
    return choice
        .checkSize(streams)
        .or(
            () ->
                Sensitivity.overflow(map, streams, distortions).map(row -> Refusal.COULD_OVERFLOW));
  }

  /** What earlier queries release in some of the period. */
  private Claims claims(OutputMap map, long launch, Period period) {
    Claims taken = new Claims(period);
    for (CatalogEntry.Query earlier : catalog.running()) {
      if (earlier.launch() >= launch) {
        continue;
      }
      BoundQuery query = queries.bind(earlier.source());
      Period held = heldBy(earlier, query, Math.min(launch, now));
      Period shared = held.within(period);
      if (shared.isEmpty()
          || !query.schema().name().equals(map.disclosure().schema())
          || Collections.disjoint(query.outputMap().sources(), map.sources())) {
        continue;
      }
      taken.filters.add(query.filter());
      for (Group group : planRival(query, new Rival(earlier.launch(), shared)).groups()) {
        group
            .roster()
            .forEach(member -> taken.add(earlier, held, member, query.disclosure().noisy()));
      }
    }
    return taken;
  }

  /**
   * A query that has caught up claims no window that has closed. Whatever is left of that time goes
   * to the first query that controllers are asked about, since a dormant window reserves nothing.
   */
  private Period heldBy(CatalogEntry.Query holder, BoundQuery query, long at) {
    return catalog.hadCaughtUp(holder, at)
        ? holder.period().from(query.disclosure().windows().at(at - query.graceMillis()).start())
        : holder.period();
  }

  private Planning planRival(BoundQuery query, Rival rival) {
    Planning planning = rivals.get(rival);
    if (planning == null) {
      planning = plan(query, rival.launch(), rival.period());
      rivals.put(rival, planning);
    }
    return planning;
  }
}
