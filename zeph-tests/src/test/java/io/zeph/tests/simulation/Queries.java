package io.zeph.tests.simulation;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.InternalChannel;
import io.zeph.server.internal.message.Period;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The analyst, who launches and ends queries. */
final class Queries {
  record Launched(String name, Shape shape, long from, long until) {}

  private final Stage stage;
  private final Scheduler scheduler;
  private final Dice dice;
  private final InternalChannel channel;
  private final Map<String, Launched> launched = new LinkedHashMap<>();

  Queries(Stage stage, Rule common) {
    this.stage = stage;
    scheduler = stage.scheduler();
    dice = scheduler.dice;
    channel = new InternalChannel(stage.cast().service);
    send(new Command.RegisterSchema("schema", Cast.SCHEMA_YAML));
    scheduler.at(Scheduler.START + dice.below(20_000), () -> launchLive(suiting(common)));
    scheduler.sometimes(
        Fault.RIVAL_QUERY, 2, () -> scheduler.hit(Fault.RIVAL_QUERY, launchLive(any(common))));
    scheduler.sometimes(Fault.BACKFILL_QUERY, 2, () -> backfill(any(common)));
    scheduler.sometimes(Fault.QUERY_TERMINATED, 1, () -> replaceOne(common));
  }

  Shape shapeOf(String query) {
    return launched.get(query).shape();
  }

  boolean wasTerminated(Launched query) {
    return isDone("end " + query.name());
  }

  /** The queries that the policy manager has heard of, and did not refuse. */
  List<Launched> accepted() {
    return launched.values().stream().filter(query -> isDone(query.name())).toList();
  }

  private boolean isDone(String command) {
    return stage.network().logs.partition(stage.cast().topics.catalog(), 0).stream()
        .filter(message -> message.key().startsWith("outcome/"))
        .map(message -> (CatalogEntry.Outcome) CatalogEntry.FORMAT.decode(message.value()))
        .anyMatch(
            each -> each.command().equals(command) && each.verdict() == CatalogEntry.Verdict.DONE);
  }

  private Shape suiting(Rule rule) {
    return switch (rule) {
      case NOISY -> dice.chance(0.8) ? Shape.NOISY : Shape.NOISY_MINUTES;
      case OWN -> Shape.STREAMS;
      case SHIFTED -> Shape.STREAM_LEVELS;
      case PROVED -> Shape.LEVELS;
      default ->
          dice.pick(
              List.of(
                  Shape.BOTH, Shape.BOTH, Shape.SLOTS, Shape.SLOTS, Shape.MINUTES, Shape.REGIONS));
    };
  }

  private Shape any(Rule common) {
    return dice.chance(0.4) ? suiting(common) : dice.pick(List.of(Shape.values()));
  }

  private Launched launchLive(Shape shape) {
    long from = scheduler.now() - scheduler.now() % shape.window;
    return launch(shape, from, dice.chance(0.3) ? Long.MAX_VALUE : scheduler.horizon);
  }

  void backfill(Shape shape) {
    long until = scheduler.now() - scheduler.now() % shape.window + dice.below(2) * shape.window;
    if (until > Scheduler.START) {
      scheduler.hit(Fault.BACKFILL_QUERY, launch(shape, Scheduler.START, until));
    }
  }

  private void replaceOne(Rule common) {
    if (!launched.isEmpty()) {
      Launched query = dice.pick(List.copyOf(launched.values()));
      scheduler.hit(Fault.QUERY_TERMINATED, query);

      send(new Command.Terminate("end " + query.name(), query.name()));
      launchLive(any(common));
    }
  }

  private Launched launch(Shape shape, long from, long until) {
    Launched query = new Launched("q" + launched.size(), shape, from, until);
    launched.put(query.name(), query);
    scheduler.note("%s", query);
    send(
        new Command.Launch(
            query.name(),
            query.name(),
            shape.sourceFor(stage.recipient()),
            new Period(from, until)));
    return query;
  }

  private void send(Command command) {
    stage.network().logs.append(stage.cast().topics.commands(), "", channel.seal(command));
  }
}
