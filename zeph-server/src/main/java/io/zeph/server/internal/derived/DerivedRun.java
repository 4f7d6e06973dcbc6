package io.zeph.server.internal.derived;

import io.zeph.query.internal.derived.Derivation;
import io.zeph.query.internal.derived.DerivedRow;
import io.zeph.query.internal.derived.SourceRow;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.Feed;
import io.zeph.server.internal.message.FeedMessage;
import io.zeph.server.internal.message.Routes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.plan.Window;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One derived query at its home. A row is added up from its stored parts once every feeder has
 * passed its window, and again after a part has changed.
 */
final class DerivedRun {
  private static final int PARTS_PER_STEP = 2000;

  /** What writing a row costs, in parts. */
  private static final int PARTS_PER_ROW = 8;

  /** Late parts tend to come together, so a row waits this long for more. */
  private static final long GATHER_MILLIS = 1000;

  /** A large row waits longer, so that adding it up again takes a small share of the time. */
  private static final int PARTS_PER_GATHER_MILLI = 10;

  private static final long DAY = Duration.ofDays(1).toMillis();

  /**
   * @param finishedAt when the last window had its row, or never
   * @param expiredUntil windows that start earlier are forgotten, and get no further row
   * @param cancelled whether all that is left is to delete its tables
   */
  record State(FeedMessage.Derive query, long finishedAt, long expiredUntil, boolean cancelled) {}

  /** A row that is being added up, which can take many steps. After a restart it begins again. */
  private static final class Sum {
    final Position position;
    final DerivedRow row;
    final long untilMillis;
    Position next;
    int parts;
    boolean outdated;

    Sum(Position position, DerivedRow row, long fromMillis, long untilMillis) {
      this.position = position;
      this.row = row;
      this.untilMillis = untilMillis;
      next = Position.before(Math.max(0, fromMillis));
    }
  }

  private final HomeContext context;
  private final Table<State> states;
  private final FeedMessage.Derive query;
  private final Derivation derivation;
  private final Inputs inputs;
  private final DerivedTables tables;
  private final DerivedRowWriter writer;
  private State state;
  private @Nullable Sum sum;
  private int largestRow;
  private long writeAt;
  private long sweepAt;

  DerivedRun(HomeContext context, Table<State> states, State state) {
    this.context = context;
    this.states = states;
    this.state = state;
    query = state.query();
    derivation = context.service().queries().derivation(query.lineage());
    inputs = new Inputs(context, query, derivation);
    tables = new DerivedTables(context.store(), query.launch());
    writer = new DerivedRowWriter(context, query, derivation, tables);
  }

  /** Also after a loss of messages, whoever's they were. */
  void start() {
    if (!state.cancelled()) {
      save(state);
      inputs.subscribe();
      if (state.finishedAt() != Machine.NEVER) {
        reportFinished();
      }
    }
  }

  void cancel(long now) {
    if (!state.cancelled()) {
      inputs.close();
      context
          .feeder()
          .advance(ownFeed(), Machine.NEVER, context.feeder().plannedUntil(ownFeed()), now);
      save(new State(query, state.finishedAt(), state.expiredUntil(), true));
    }
  }

  void onParts(FeedMessage.Parts message, long now) {
    long complete = inputs.completeUntil();
    if (state.cancelled() || !inputs.accept(message)) {
      return;
    }
    for (SourceRow row : message.rows()) {
      derivation
          .groupOf(row)
          .ifPresent(group -> store(new DerivedTables.Part(group, row), complete, now));
    }
    if (inputs.completeUntil() > complete) {
      writeAt = 0;
    }
  }

  long dueAt() {
    return state.cancelled() ? 0 : Math.min(writeAt, sweepAt);
  }

  /** Does some of the work that is due, and returns false once the query has left the store. */
  boolean step(long now) {
    if (state.cancelled()) {
      boolean left = tables.clear();
      if (!left) {
        states.delete(Key.of("").and(query.launch()));
      }
      return left;
    }
    if (writeAt <= now) {
      writeRows(now);
    } else {
      sweep(now);
    }
    return true;
  }

  private void store(DerivedTables.Part part, long complete, long now) {
    long first = borderNear(Math.max(query.period().fromMillis(), state.expiredUntil()));
    long last = borderNear(query.period().untilMillis());
    List<Window> spans =
        derivation.spans().holding(part.row().window().start() + derivation.leadMillis()).stream()
            .filter(span -> span.start() >= first && span.end() <= last)
            .toList();
    if (spans.isEmpty() || !tables.put(part)) {
      return;
    }
    for (Window span : spans) {
      Position position = new Position(span.start(), part.group());
      tables.markDue(position);
      if (sum != null && sum.position.equals(position)) {
        sum.outdated = true;
      }
      if (span.end() <= complete) {
        writeAt = Math.min(writeAt, now + GATHER_MILLIS + largestRow / PARTS_PER_GATHER_MILLI);
      }
    }
  }

  private void writeRows(long now) {
    long complete = inputs.completeUntil();
    for (int work = 0; work < PARTS_PER_STEP; work += PARTS_PER_ROW) {
      if (sum != null) {
        work += addParts(sum);
        continue;
      }
      Position next = tables.firstDue().orElse(null);
      if (next != null && borderNear(next.start()) != next.start()) {
        tables.clearDue(next);
        tables.markDue(new Position(borderNear(next.start()), next.group()));
        continue;
      }
      if (next == null || derivation.spans().from(next.start()).end() > complete) {
        writeAt = Machine.NEVER;
        onCaughtUp(complete, now);
        return;
      }
      if (next.start() < state.expiredUntil() || writer.isFinal(next)) {
        tables.clearDue(next);
      } else {
        sum = begin(next);
      }
    }
  }

  private Sum begin(Position position) {
    Window span = derivation.spans().from(position.start());
    Window usable = derivation.wholePartsOf(span);
    boolean covered =
        usable.equals(span)
            && span.start() >= query.covered().fromMillis()
            && span.end() <= Math.min(query.covered().untilMillis(), inputs.cutAt());
    long lead = derivation.leadMillis();
    return new Sum(
        position,
        derivation.begin(span.start(), covered),
        span.start() - lead,
        usable.end() - lead);
  }

  /** A stored border, which newer time-zone data may have moved. */
  private long borderNear(long millis) {
    return millis == Machine.NEVER ? millis : derivation.spans().step().nearest(millis).start();
  }

  private int addParts(Sum open) {
    List<DerivedTables.Part> parts =
        tables.parts(PARTS_PER_STEP + 1, open.position.group(), open.next, open.untilMillis);
    parts.stream().limit(PARTS_PER_STEP).forEach(part -> open.row.add(part.row()));
    open.parts += parts.size();
    if (parts.size() > PARTS_PER_STEP) {
      open.next = Position.of(parts.get(PARTS_PER_STEP).row());
    } else {
      writer.write(open.position, open.row);
      if (!open.outdated) {
        tables.clearDue(open.position);
      }
      largestRow = Math.max(largestRow, open.parts);
      sum = null;
    }
    return parts.size();
  }

  private void onCaughtUp(long complete, long now) {
    // A query that runs its own steps ends with them, which the policy manager has to see first.
    boolean over =
        complete == Machine.NEVER
            || (complete >= query.period().untilMillis()
                && query.source().launch() != query.launch());
    long written = over ? Machine.NEVER : derivation.spans().holding(complete).get(0).start();
    context.feeder().advance(ownFeed(), Math.max(0, written), inputs.cutAt(), now);
    if (over && state.finishedAt() == Machine.NEVER) {
      save(new State(query, now, state.expiredUntil(), false));
      reportFinished();
    }
  }

  private void sweep(long now) {
    long limit = now - context.service().timing().rowsKeptMillis();
    if (state.finishedAt() < limit) {
      cancel(now);
    } else if (query.launch() < limit) {
      long until =
          derivation.spans().holding(Math.min(limit, inputs.completeUntil())).get(0).start();
      if (until > state.expiredUntil()) {
        save(new State(query, state.finishedAt(), until, false));
      }
      if (tables.expire(state.expiredUntil(), derivation.spans().step())) {
        return;
      }
    }
    sweepAt = now + DAY;
  }

  private void reportFinished() {
    context.outbox().toManager(new Command.Finished(Routes.homeOf(query.launch())));
    context.outbox().requestCommit();
  }

  private Feed ownFeed() {
    return new Feed(query.launch(), true);
  }

  private void save(State next) {
    state = next;
    states.put(Key.of("").and(query.launch()), next);
  }
}
