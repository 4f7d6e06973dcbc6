package io.zeph.server.internal.manager;

import io.zeph.crypto.internal.Bytes;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.Routes;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.planner.Planner;
import io.zeph.server.internal.planner.Planning;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps the plans of one query's groups in step with the catalog. */
final class RunningQuery {
  /** A window's plan is made this long before it starts, if the window is long enough. */
  private static final long LEAD_MILLIS = 2000;

  /**
   * Certificates expire and are revoked without a message, so rosters are also checked by time, but
   * no more often than this.
   */
  private static final long RECHECK_MILLIS = 60_000;

  private static final int MEMBERS_PER_STEP = 5000;

  /** Signing and sending a plan costs about as much as this many members. */
  private static final int MEMBERS_PER_PLAN = 20;

  /** Exists until the groups of a query's first planning have all been published. */
  record Launching(String query) {}

  private final CatalogEntry.Query query;
  private final BoundQuery bound;
  private final ServerOutbox outbox;
  private final PlanPublisher publisher;
  private final Table<GroupState> groupTable;
  private final Table<Launching> launchTable;
  private final Map<String, GroupState> groups = new LinkedHashMap<>();
  private final Deque<PlanDraft> unpublished = new ArrayDeque<>();

  /** The groups that wait for their next plan of past windows. */
  private final NavigableSet<GroupState> waiting =
      new TreeSet<>(
          Comparator.comparingLong(GroupState::regroupsAt).thenComparing(GroupState::route));

  /** How many groups have their next plan of past windows at each time. */
  private final NavigableMap<Long, Integer> behind = new TreeMap<>();

  private int unfinished;
  private int catchingUp;
  private boolean launching;
  private boolean stale = true;

  /** The groups whose streams have changed since they were planned. */
  private final Set<Map<String, String>> changed = new HashSet<>();

  private Planning.Basis basis = Planning.Basis.NONE;
  private long plannedAt;
  private long plannedFrom = Long.MIN_VALUE;
  private long nextValidityStart = Long.MAX_VALUE;
  private long dueAt;

  RunningQuery(
      CatalogEntry.Query query,
      ServiceContext service,
      ServerOutbox outbox,
      PlanPublisher publisher,
      Table<GroupState> groupTable,
      Table<Launching> launchTable) {
    this.query = query;
    this.bound = service.queries().bind(query.source());
    this.outbox = outbox;
    this.publisher = publisher;
    this.groupTable = groupTable;
    this.launchTable = launchTable;
    this.launching = launchTable.get(Key.of(query.name())).isPresent();
  }

  CatalogEntry.Query query() {
    return query;
  }

  String schema() {
    return bound.schema().name();
  }

  long dueAt() {
    return dueAt;
  }

  void launch(Planning planning, long now) {
    launching = true;
    launchTable.put(Key.of(query.name()), new Launching(query.name()));
    adopt(planning, query.fromMillis(), now);
  }

  void restore(GroupState group) {
    GroupState old = groups.put(group.route(), group);
    unfinished += (group.isDone() ? 0 : 1) - (old == null || old.isDone() ? 0 : 1);
    catchingUp += (group.hasPastWindows() ? 1 : 0) - (old != null && old.hasPastWindows() ? 1 : 0);
    if (old != null) {
      waiting.remove(old);
      behind.computeIfPresent(old.regroupsAt(), (at, count) -> count == 1 ? null : count - 1);
    }
    behind.merge(group.regroupsAt(), 1, Integer::sum);
    if (group.finished() && group.isBehind()) {
      waiting.add(group);
    }
  }

  void markStale() {
    stale = true;
  }

  /** Takes a stream as it was before a change, or as it is after one. */
  void markChanged(CatalogStream stream) {
    if (basis.hasSeparateGroups() && !stale) {
      changed.addAll(Planner.groupsOf(bound, stream));
    } else {
      stale = true;
    }
  }

  /** An empty id says that the coordinator has missed all of the group's plans. */
  void onLost(String route, Bytes plan) {
    GroupState group = groups.get(route);
    if (group == null) {
      return;
    }
    if (plan.length() == 0) {
      if (group.firstFrom() != Machine.NEVER) {
        save(group.unstarted());
        dueAt = 0;
      }
    } else if (group.plan().equals(plan)) {
      save(group.lost());
      stale = true;
    }
  }

  /** A coordinator may have missed a group's latest plan, and a shard any message. */
  void resume() {
    for (GroupState group : List.copyOf(groups.values())) {
      outbox.toCoordinator(group.route(), new ToCoordinator.Resume(group.route()));
      save(group.lost());
    }
    stale = true;
  }

  void onFinished(String route) {
    GroupState group = groups.get(route);
    if (group != null) {
      save(group.finish());
      dueAt = 0;
    }
  }

  void onCaughtUp(String route) {
    GroupState group = groups.get(route);
    if (group != null) {
      save(group.catchUp());
      dueAt = 0;
    }
  }

  /** No group that a coordinator has not been told of gets a window that starts earlier. */
  long plannedUntil(long now) {
    long until =
        launching
            ? query.fromMillis()
            : Math.max(query.fromMillis(), bound.disclosure().windows().at(now).end());
    until = unpublished.isEmpty() ? until : Math.min(until, plannedFrom);
    return behind.isEmpty() ? until : Math.min(until, behind.firstKey());
  }

  boolean isHopping() {
    return bound.windows().isHopping();
  }

  void wake() {
    dueAt = 0;
  }

  boolean hasCaughtUp() {
    return catchingUp == 0 && !launching;
  }

  boolean isFinished(long now) {
    return unfinished == 0
        && !launching
        && unpublished.isEmpty()
        && (now >= query.untilMillis() || groups.values().stream().anyMatch(GroupState::active));
  }

  void step(Supplier<Planner> planner, long now) {
    Windows windows = bound.disclosure().windows();
    long lead = Math.min(LEAD_MILLIS, windows.size().leastMillis() / 2);
    Window next = windows.at(Math.max(query.fromMillis(), windows.at(now).end()));
    boolean ahead = next.start() < query.untilMillis();
    if (unpublished.isEmpty() && launching && plannedFrom == Long.MIN_VALUE) {
      adopt(planner.get().plan(bound, query.launch(), query.period()), query.fromMillis(), now);
    } else if (unpublished.isEmpty()
        && ahead
        && now >= next.start() - lead
        && isOutdated(next, planner, now)) {
      adopt(
          planner.get().plan(bound, query.launch(), query.period().from(next.start())),
          next.start(),
          now);
    } else if (unpublished.isEmpty() && ahead && now >= next.start() - lead && !changed.isEmpty()) {
      planChanged(planner.get(), next.start());
    } else if (unpublished.isEmpty() && !launching && !waiting.isEmpty()) {
      regroup(planner.get(), waiting.first().regroupsAt());
    }
    publishSome();
    if (!unpublished.isEmpty()
        || !waiting.isEmpty()
        || (ahead && (stale || !changed.isEmpty()) && now >= next.start() - lead)) {
      dueAt = now;
    } else if (ahead) {
      dueAt = now < next.start() - lead ? next.start() - lead : next.start();
    } else {
      dueAt = now < query.untilMillis() ? query.untilMillis() : Machine.NEVER;
    }
  }

  void end(CatalogEntry.State state) {
    if (state == CatalogEntry.State.FINISHED) {
      outbox.toAllCoordinators(new ToCoordinator.Finish(query.launch()));
    }
    for (String route : groups.keySet()) {
      if (state == CatalogEntry.State.TERMINATED) {
        outbox.toCoordinator(route, new ToCoordinator.Stop(route));
      }
      groupTable.delete(Key.of(route));
      publisher.forget(route);
    }
    launchTable.delete(Key.of(query.name()));
  }

  private boolean isOutdated(Window next, Supplier<Planner> planner, long now) {
    return stale
        || next.end() > nextValidityStart
        || (now - plannedAt >= RECHECK_MILLIS
            && !basis.stillHolds(planner.get().trusted(), next.end()));
  }

  private void adopt(Planning planning, long fromMillis, long now) {
    stale = false;
    changed.clear();
    basis = planning.basis();
    plannedAt = now;
    nextValidityStart = planning.nextValidityStart();
    dueAt = now;
    draft(planning, fromMillis, groups.keySet(), route -> true, RunningQuery::isUpToDate);
  }

  /** Plans only the groups that have changed, so a join costs nothing in all the others. */
  private void planChanged(Planner planner, long fromMillis) {
    Planning planning =
        planner.planGroups(bound, query.launch(), query.period().from(fromMillis), changed);
    Set<String> routes =
        changed.stream().map(this::routeOf).collect(Collectors.toCollection(TreeSet::new));
    changed.clear();
    stale = !planning.basis().hasSeparateGroups();
    if (!stale) {
      basis = basis.until(planning.basis().holdsUntil());
      nextValidityStart = Math.min(nextValidityStart, planning.nextValidityStart());
      draft(
          planning,
          fromMillis,
          routes.stream().filter(groups::containsKey).toList(),
          routes::contains,
          RunningQuery::isUpToDate);
    }
  }

  private static boolean isUpToDate(@Nullable GroupState known) {
    return known == null || !known.isBehind();
  }

  private void regroup(Planner planner, long fromMillis) {
    Planning planning = planner.plan(bound, query.launch(), query.period().from(fromMillis));
    draft(
        planning,
        fromMillis,
        groups.keySet(),
        route -> true,
        known -> known != null && known.finished() && known.regroupsAt() == fromMillis);
    // These groups may have caught up, and have been left out of the planning of coming windows.
    stale = true;
  }

  /**
   * Applies a planning to some of the groups. One that has no state yet is tested as null.
   *
   * @param existing the groups that pause if the planning lacks them
   * @param planned whether the planning holds for a route
   */
  private void draft(
      Planning planning,
      long fromMillis,
      Collection<String> existing,
      Predicate<String> planned,
      Predicate<@Nullable GroupState> chosen) {
    plannedFrom = fromMillis;
    Map<String, Long> ends = new TreeMap<>();
    planning.regroupings().forEach((identity, start) -> ends.put(routeOf(identity), start));
    Set<String> absent = new LinkedHashSet<>(existing);
    absent.addAll(ends.keySet());
    for (Group group : planning.groups()) {
      String route = routeOf(group.identity());
      absent.remove(route);
      GroupState known = groups.get(route);
      if (planned.test(route) && chosen.test(known)) {
        CatalogEntry.Query part =
            query.during(new Period(fromMillis, ends.getOrDefault(route, query.untilMillis())));
        PlanDraft draft = new PlanDraft(part, bound, route, group, planning.schemaYaml());
        if (known == null
            || known.isBehind()
            || ends.containsKey(route)
            || !known.digest().equals(draft.digest())) {
          unpublished.add(draft);
        }
      }
    }
    for (String route : absent) {
      if (planned.test(route) && chosen.test(groups.get(route))) {
        pause(route, fromMillis, ends.getOrDefault(route, Machine.NEVER));
      }
    }
  }

  private void pause(String route, long fromMillis, long resumesAt) {
    GroupState group =
        groups.getOrDefault(
            route,
            new GroupState(
                query.name(),
                route,
                0,
                Bytes.EMPTY,
                Bytes.EMPTY,
                false,
                true,
                Machine.NEVER,
                Machine.NEVER,
                false));
    if (group.active()) {
      outbox.toCoordinator(route, new ToCoordinator.Pause(route, fromMillis));
    }
    if (group.active() || group.regroupsAt() != resumesAt) {
      save(group.dropped(resumesAt));
    }
  }

  private void publishSome() {
    for (int members = 0; members < MEMBERS_PER_STEP && !unpublished.isEmpty(); ) {
      PlanDraft draft = unpublished.remove();
      GroupState known = groups.get(draft.route());
      long generation = known == null ? 1 : known.generation() + 1;
      Bytes plan =
          publisher.publish(
              draft,
              generation,
              plannedFrom,
              known == null || known.digest().length() == 0 ? Bytes.EMPTY : known.plan());
      long until = draft.query().untilMillis();
      long regroupsAt = until < query.untilMillis() ? until : Machine.NEVER;
      save(
          new GroupState(
              query.name(),
              draft.route(),
              generation,
              plan,
              draft.digest(),
              true,
              false,
              regroupsAt,
              generation == 1 ? plannedFrom : Objects.requireNonNull(known).firstFrom(),
              known != null && known.caughtUp()));
      members += MEMBERS_PER_PLAN + draft.group().roster().size();
      outbox.requestCommit();
    }
    if (launching && unpublished.isEmpty()) {
      launching = false;
      launchTable.delete(Key.of(query.name()));
    }
  }

  private String routeOf(Map<String, String> identity) {
    return Routes.of(query.launch(), identity);
  }

  private void save(GroupState group) {
    restore(group);
    groupTable.put(Key.of(group.route()), group);
  }
}
