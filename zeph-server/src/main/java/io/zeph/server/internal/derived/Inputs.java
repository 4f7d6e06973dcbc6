package io.zeph.server.internal.derived;

import io.zeph.query.internal.derived.Derivation;
import io.zeph.server.internal.message.FeedMessage;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.Routes;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Machine;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * What a derived query has heard from each of its feeders. It asks again for all rows of one whose
 * messages have a hole, so that no row is taken for complete without them.
 */
final class Inputs {
  record Input(int feeder, int attempt, long received, long completeUntil) {}

  /**
   * @param cutAt from where the source's rows are lacking because it was terminated, or never
   */
  record State(List<Input> inputs, long cutAt) {}

  private final FeedMessage.Derive query;
  private final Derivation derivation;
  private final ServerOutbox outbox;
  private final Table<State> table;
  private final Map<Integer, Input> inputs = new TreeMap<>();
  private long cutAt = Machine.NEVER;

  Inputs(HomeContext context, FeedMessage.Derive query, Derivation derivation) {
    this.query = query;
    this.derivation = derivation;
    outbox = context.outbox();
    table = new Table<>(context.store(), FormatId.DERIVED_PROGRESS, State.class);
    Partitions partitions = context.service().partitions();
    IntStream feeders =
        query.source().derived()
            ? IntStream.of(partitions.ofRoute(Routes.homeOf(query.source().launch())))
            : IntStream.range(0, partitions.replies());
    feeders.forEach(feeder -> inputs.put(feeder, new Input(feeder, 0, 0, 0)));
    table
        .get(key())
        .ifPresent(
            state -> {
              state.inputs().forEach(input -> inputs.put(input.feeder(), input));
              cutAt = state.cutAt();
            });
  }

  void subscribe() {
    List.copyOf(inputs.values()).forEach(this::subscribe);
  }

  void close() {
    inputs
        .keySet()
        .forEach(feeder -> outbox.toFeeder(feeder, new FeedMessage.Unsubscribe(query.launch())));
    table.delete(key());
  }

  /** Whether a message is the one that is due from its feeder. */
  boolean accept(FeedMessage.Parts message) {
    Input input = inputs.get(message.feeder());
    if (input == null || input.attempt() != message.attempt()) {
      return false;
    }
    if (input.received() != message.sequence()) {
      subscribe(input);
      return false;
    }
    cutAt = Math.min(cutAt, message.cutAt());
    save(
        new Input(
            input.feeder(),
            input.attempt(),
            input.received() + 1,
            Math.max(input.completeUntil(), message.completeUntil())));
    return true;
  }

  /** Each of the source's windows that starts earlier has arrived. */
  long completeUntil() {
    return inputs.values().stream().mapToLong(Input::completeUntil).min().orElseThrow();
  }

  long cutAt() {
    return cutAt;
  }

  private void subscribe(Input input) {
    Period wanted = query.period().within(query.covered());
    save(new Input(input.feeder(), input.attempt() + 1, 0, input.completeUntil()));
    outbox.toFeeder(
        input.feeder(),
        new FeedMessage.Subscribe(
            query.launch(),
            input.attempt() + 1,
            query.source(),
            new Period(
                Math.max(0, wanted.fromMillis() - derivation.leadMillis()), wanted.untilMillis()),
            derivation.readsTotals()));
    outbox.requestCommit();
  }

  private void save(Input input) {
    inputs.put(input.feeder(), input);
    table.put(key(), new State(List.copyOf(inputs.values()), cutAt));
  }

  private Key key() {
    return Key.of("").and(query.launch());
  }
}
