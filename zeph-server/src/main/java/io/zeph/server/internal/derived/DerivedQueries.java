package io.zeph.server.internal.derived;

import io.zeph.server.internal.message.Feed;
import io.zeph.server.internal.message.FeedMessage;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.wire.FormatId;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Takes a coordinator's messages about derived queries, as a feeder and as a home. */
public final class DerivedQueries {
  private final HomeContext context;
  private final Feeder feeder;
  private final RunProgress sources;
  private final Table<DerivedRun.State> states;
  private final Map<Long, DerivedRun> runs = new TreeMap<>();

  public DerivedQueries(
      ServiceContext service,
      Store store,
      ServerOutbox outbox,
      Feeder feeder,
      RunProgress sources) {
    this.feeder = feeder;
    this.sources = sources;
    context = new HomeContext(service, store, outbox, feeder);
    states = new Table<>(store, FormatId.DERIVED_QUERY, DerivedRun.State.class);
    states
        .all()
        .forEach(state -> runs.put(state.query().launch(), new DerivedRun(context, states, state)));
  }

  public void handle(FeedMessage message, long now) {
    if (message instanceof FeedMessage.Parts parts) {
      Optional.ofNullable(runs.get(parts.launch())).ifPresent(run -> run.onParts(parts, now));
    } else if (message instanceof FeedMessage.Derive query) {
      runs.computeIfAbsent(
              query.launch(),
              unused ->
                  new DerivedRun(
                      context, states, new DerivedRun.State(query, Machine.NEVER, 0, false)))
          .start();
    } else if (message instanceof FeedMessage.Subscribe terms) {
      feeder.subscribe(terms);
    } else if (message instanceof FeedMessage.Unsubscribe gone) {
      feeder.unsubscribe(gone.launch());
    } else if (message instanceof FeedMessage.Frontier frontier) {
      Feed feed = new Feed(frontier.launch(), false);
      if (frontier.terminated()) {
        feeder.advance(
            feed, Machine.NEVER, sources.unopenedFrom(feed.launch(), frontier.plannedUntil()), now);
      } else {
        feeder.advance(feed, frontier.plannedUntil(), Machine.NEVER, now);
      }
    }
  }

  public void cancel(long launch, long now) {
    Optional.ofNullable(runs.get(launch)).ifPresent(run -> run.cancel(now));
  }

  /** Belongs after every step of the coordinator's groups, which may have let a window pass. */
  public void tick(long now) {
    runs.values().removeIf(run -> run.dueAt() <= now && !run.step(now));
    feeder.tick(sources, now);
  }

  public long dueAt() {
    long first = feeder.dueAt();
    for (DerivedRun run : runs.values()) {
      first = Math.min(first, run.dueAt());
    }
    return first;
  }
}
