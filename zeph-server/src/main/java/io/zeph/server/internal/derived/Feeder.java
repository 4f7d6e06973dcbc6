package io.zeph.server.internal.derived;

import io.zeph.query.internal.derived.SourceRow;
import io.zeph.server.internal.message.Feed;
import io.zeph.server.internal.message.FeedMessage;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the rows that a coordinator writes, and sends them to the derived queries that have asked:
 * first the kept ones, then each new one, and word of how far they are complete.
 */
public final class Feeder {
  private static final int BYTES_PER_BATCH = 100_000;

  /** Leaves room in a message for a batch before the row, and for the envelope. */
  private static final int MAX_ROW_BYTES = Topics.MAX_MESSAGE_BYTES - 2 * BYTES_PER_BATCH;

  /**
   * @param backlog the next kept row to send; null once all are sent
   */
  record Subscription(
      FeedMessage.Subscribe terms, long sent, @Nullable Position backlog, long completeUntil) {}

  private final int partition;
  private final ServerOutbox outbox;
  private final KeptRows kept;
  private final Table<Subscription> table;

  /** By the derived query's launch. */
  private final Map<Long, Subscription> subscriptions = new TreeMap<>();

  private boolean hasNews;

  public Feeder(ServiceContext service, int partition, Store store, ServerOutbox outbox) {
    this.partition = partition;
    this.outbox = outbox;
    kept = new KeptRows(store, service.timing().rowsKeptMillis());
    table = new Table<>(store, FormatId.SUBSCRIPTION, Subscription.class);
    table.forEach(each -> subscriptions.put(each.terms().launch(), each));
    hasNews = !subscriptions.isEmpty();
  }

  /** Takes a row as it is written. */
  public void keep(Feed feed, SourceRow written) {
    SourceRow row =
        written.mostBytes() > MAX_ROW_BYTES
            ? written.withheld(Withheld.RESULT_TOO_LARGE.code())
            : written;
    kept.put(feed, row);
    for (Subscription each : List.copyOf(subscriptions.values())) {
      if (each.terms().feed().equals(feed)
          && each.terms().period().contains(row.window().start())) {
        send(each, List.of(row), each.backlog(), each.completeUntil());
        hasNews = true;
      }
    }
  }

  void subscribe(FeedMessage.Subscribe terms) {
    save(new Subscription(terms, 0, Position.before(terms.period().fromMillis()), 0));
    hasNews = true;
  }

  void unsubscribe(long launch) {
    subscriptions.remove(launch);
    table.delete(Key.of("").and(launch));
  }

  void advance(Feed feed, long plannedUntil, long cutAt, long now) {
    kept.advance(feed, plannedUntil, cutAt, now);
    hasNews = !subscriptions.isEmpty();
  }

  long plannedUntil(Feed feed) {
    return kept.stateOf(feed).plannedUntil();
  }

  long dueAt() {
    return hasNews ? 0 : kept.dueAt();
  }

  void tick(RunProgress runs, long now) {
    hasNews = false;
    for (Subscription each : List.copyOf(subscriptions.values())) {
      Position backlog = each.backlog();
      if (backlog != null) {
        sendBacklog(each, backlog);
        hasNews = true;
      } else {
        report(each, runs);
      }
    }
    if (kept.dueAt() <= now) {
      kept.sweep(
          now,
          feed ->
              subscriptions.values().stream().anyMatch(each -> each.terms().feed().equals(feed)));
    }
  }

  private void sendBacklog(Subscription to, Position from) {
    List<SourceRow> batch = new ArrayList<>();
    List<Position> next = new ArrayList<>(1);
    long[] bytes = {0};
    kept.scan(
        to.terms().feed(),
        from,
        to.terms().period().untilMillis(),
        row -> {
          if (bytes[0] >= BYTES_PER_BATCH) {
            return !next.add(Position.of(row));
          }
          bytes[0] += row.mostBytes();
          return batch.add(row);
        });
    send(to, batch, next.isEmpty() ? null : next.get(0), 0);
    outbox.requestCommit();
  }

  private void report(Subscription to, RunProgress runs) {
    Feed feed = to.terms().feed();
    long planned = plannedUntil(feed);
    if (to.completeUntil() < planned) {
      long complete = feed.derived() ? planned : runs.unwrittenFrom(feed.launch(), planned);
      if (complete > to.completeUntil()) {
        send(to, List.of(), null, complete);
        outbox.requestCommit();
      }
    }
  }

  private void send(
      Subscription to, List<SourceRow> rows, @Nullable Position backlog, long completeUntil) {
    FeedMessage.Subscribe terms = to.terms();
    outbox.toHome(
        terms.launch(),
        new FeedMessage.Parts(
            terms.launch(),
            partition,
            terms.attempt(),
            to.sent(),
            rows.stream()
                .map(terms.totals() ? SourceRow::withoutValues : SourceRow::withoutTotals)
                .toList(),
            completeUntil,
            kept.stateOf(terms.feed()).cutAt()));
    save(new Subscription(terms, to.sent() + 1, backlog, completeUntil));
  }

  private void save(Subscription subscription) {
    subscriptions.put(subscription.terms().launch(), subscription);
    table.put(Key.of("").and(subscription.terms().launch()), subscription);
  }
}
