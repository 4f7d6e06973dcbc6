package io.zeph.server.internal.manager;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.server.internal.catalog.Entry;
import io.zeph.server.internal.message.Post;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.planner.Period;
import io.zeph.server.internal.planner.Planner;
import io.zeph.server.internal.planner.Planning;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Service;
import io.zeph.server.internal.runtime.Table;
import io.zeph.server.internal.sql.BoundQuery;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Keeps the plans of one query's groups in step with the catalog. */
final class RunningQuery {
  /** A window's plan is made this long before it starts, if the window is long enough. */
  private static final long LEAD_MILLIS = 2000;

  /** Certificates expire and are revoked without a message, so rosters are also checked by time. */
  private static final long RECHECK_MILLIS = 60_000;

  private static final int SEATS_PER_STEP = 5000;

  /** Signing and sending a plan costs about as much as this many seats. */
  private static final int SEATS_PER_PLAN = 20;

  /**
   * @param digest of the latest plan; empty if the group needs a new one whatever it would say
   * @param active false while the group has no streams, and so no rows
   */
  record GroupState(
      String query,
      String route,
      long generation,
      Bytes plan,
      Bytes digest,
      boolean active,
      boolean finished) {
    GroupState dropped() {
      return new GroupState(query, route, generation, plan, Bytes.EMPTY, false, finished);
    }

    GroupState lost() {
      return new GroupState(query, route, generation, plan, Bytes.EMPTY, active, finished);
    }

    GroupState finish() {
      return new GroupState(query, route, generation, plan, digest, active, true);
    }
  }

  /** Exists until the groups of a query's first planning have all been published. */
  record Launching(String query) {}

  private final Entry.Query query;
  private final BoundQuery bound;
  private final Post post;
  private final Publisher publisher;
  private final Table<GroupState> groupTable;
  private final Table<Launching> launchTable;
  private final Map<String, GroupState> groups = new LinkedHashMap<>();
  private final Deque<Publisher.Draft> unpublished = new ArrayDeque<>();
  private int unfinished;
  private boolean launching;
  private boolean stale = true;
  private long plannedAt;
  private long plannedFrom = Long.MIN_VALUE;
  private long nextValidityStart = Long.MAX_VALUE;
  private long dueAt;

  RunningQuery(
      Entry.Query query,
      Service service,
      Post post,
      Table<GroupState> groupTable,
      Table<Launching> launchTable) {
    this.query = query;
    this.bound = service.queries().bind(query.source());
    this.post = post;
    this.publisher = new Publisher(service, post);
    this.groupTable = groupTable;
    this.launchTable = launchTable;
    this.launching = launchTable.get(Key.of(query.name())).isPresent();
  }

  Entry.Query query() {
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
    unfinished += (group.finished() ? 0 : 1) - (old == null || old.finished() ? 0 : 1);
  }

  void markStale() {
    stale = true;
  }

  void onLost(String route, Bytes plan) {
    GroupState group = groups.get(route);
    if (group != null && group.plan().equals(plan)) {
      save(group.lost());
      stale = true;
    }
  }

  void onFinished(String route) {
    GroupState group = groups.get(route);
    if (group != null) {
      save(group.finish());
      dueAt = 0;
    }
  }

  boolean isFinished(long now) {
    return unfinished == 0
        && !launching
        && unpublished.isEmpty()
        && (now >= query.untilMillis() || !groups.isEmpty());
  }

  void step(Supplier<Planner> planner, long now) {
    Windows windows = bound.disclosure().windows();
    long lead = Math.min(LEAD_MILLIS, windows.sizeMillis() / 2);
    Window next = windows.at(Math.max(query.fromMillis(), windows.at(now).end()));
    boolean ahead = next.start() < query.untilMillis();
    if (unpublished.isEmpty() && launching && plannedFrom == Long.MIN_VALUE) {
      adopt(planner.get().plan(bound, query.launch(), Period.of(query)), query.fromMillis(), now);
    } else if (unpublished.isEmpty()
        && ahead
        && now >= next.start() - lead
        && isOutdated(next, now)) {
      Period period = Period.of(query).from(next.start());
      adopt(planner.get().plan(bound, query.launch(), period), next.start(), now);
    }
    publishSome();
    if (!unpublished.isEmpty()) {
      dueAt = now;
    } else if (ahead) {
      dueAt = now < next.start() - lead ? next.start() - lead : next.start();
    } else {
      dueAt = now < query.untilMillis() ? query.untilMillis() : Machine.NEVER;
    }
  }

  void stop() {
    for (String route : groups.keySet()) {
      post.toCoordinator(route, new ToCoordinator.Stop(route));
      groupTable.delete(Key.of(route));
    }
    launchTable.delete(Key.of(query.name()));
  }

  private boolean isOutdated(Window next, long now) {
    return stale || now - plannedAt >= RECHECK_MILLIS || next.end() > nextValidityStart;
  }

  private void adopt(Planning planning, long fromMillis, long now) {
    stale = false;
    plannedAt = now;
    plannedFrom = fromMillis;
    nextValidityStart = planning.nextValidityStart();
    dueAt = now;
    Set<String> vanished = new LinkedHashSet<>(groups.keySet());
    for (Group group : planning.groups()) {
      Publisher.Draft draft =
          new Publisher.Draft(query, bound, routeOf(group), group, planning.schemaYaml());
      GroupState known = groups.get(draft.route());
      vanished.remove(draft.route());
      if (known == null || !known.digest().equals(draft.digest())) {
        unpublished.add(draft);
      }
    }
    for (String route : vanished) {
      GroupState group = Objects.requireNonNull(groups.get(route));
      if (group.active()) {
        post.toCoordinator(route, new ToCoordinator.Pause(route, fromMillis));
        save(group.dropped());
      }
    }
  }

  private void publishSome() {
    for (int seats = 0; seats < SEATS_PER_STEP && !unpublished.isEmpty(); ) {
      Publisher.Draft draft = unpublished.remove();
      GroupState known = groups.get(draft.route());
      long generation = known == null ? 1 : known.generation() + 1;
      Bytes plan = publisher.publish(draft, generation, plannedFrom);
      save(
          new GroupState(
              query.name(), draft.route(), generation, plan, draft.digest(), true, false));
      seats += SEATS_PER_PLAN + draft.group().roster().size();
      post.hurry();
    }
    if (launching && unpublished.isEmpty()) {
      launching = false;
      launchTable.delete(Key.of(query.name()));
    }
  }

  private String routeOf(Group group) {
    byte[][] values =
        new TreeMap<>(group.identity())
            .entrySet().stream()
                .map(each -> Hashes.frame(each.getKey(), Bytes.utf8(each.getValue()).toArray()))
                .toArray(byte[][]::new);
    return query.launch() + "/" + Hashes.sha256("zeph/v1/route", values).prefix(16).hex();
  }

  private void save(GroupState group) {
    restore(group);
    groupTable.put(Key.of(group.route()), group);
  }
}
