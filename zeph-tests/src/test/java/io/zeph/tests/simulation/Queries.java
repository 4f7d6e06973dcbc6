package io.zeph.tests.simulation;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.InternalChannel;
import io.zeph.server.internal.message.Period;
import io.zeph.shared.internal.plan.Window;
import io.zeph.tests.world.Logs;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The analyst, who launches and ends queries. */
final class Queries {
  record Launched(String name, Shape shape, boolean emitsChanges, long from, long until, long at) {}

  record Retry(String id, Launched query, Window time, long at) {}

  private final Stage stage;
  private final Scheduler scheduler;
  private final Dice dice;
  private final InternalChannel channel;
  private final Map<String, Launched> launched = new LinkedHashMap<>();
  private final List<Retry> retries = new ArrayList<>();
  private final Set<String> done = new HashSet<>();
  private int read;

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
    scheduler.sometimes(Fault.QUERY_OF_THE_PAST, 1, this::askAboutThePast);
    scheduler.sometimes(
        Fault.QUERY_RETRIED,
        2,
        () -> stage.network().at(scheduler.now() + dice.between(30_000, 130_000), this::retry));
  }

  Launched named(String query) {
    return launched.get(query);
  }

  /** Those of a window that the policy manager did not refuse. */
  List<Retry> retriesOf(Launched query, Window window) {
    return retries.stream()
        .filter(
            each -> each.query().equals(query) && each.time().overlaps(window) && isDone(each.id()))
        .toList();
  }

  boolean wasTerminated(Launched query) {
    return isDone("end " + query.name());
  }

  /** The queries that the policy manager has heard of, and did not refuse. */
  List<Launched> accepted() {
    return launched.values().stream().filter(query -> isDone(query.name())).toList();
  }

  private boolean isDone(String command) {
    List<Logs.Message> log = stage.network().logs.partition(stage.cast().topics.catalog(), 0);
    for (; read < log.size(); read++) {
      if (log.get(read).key().startsWith("outcome/")
          && CatalogEntry.FORMAT.decode(log.get(read).value())
              instanceof CatalogEntry.Outcome outcome) {
        scheduler.note("%s", outcome);
        if (outcome.verdict() == CatalogEntry.Verdict.DONE) {
          done.add(outcome.command());
        }
      }
    }
    return done.contains(command);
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

  private void askAboutThePast() {
    if (!launched.isEmpty()) {
      Shape shape = dice.pick(List.copyOf(launched.values())).shape();
      long until = (scheduler.now() - 2 * Cast.GRACE) / shape.window * shape.window;
      if (until > Scheduler.START) {
        scheduler.hit(Fault.QUERY_OF_THE_PAST, launch(shape, Scheduler.START, until));
      }
    }
  }

  private void retry() {
    Launched query = dice.pick(List.copyOf(launched.values()));
    long size = query.shape().window;
    long until = Math.min(scheduler.horizon, scheduler.now() / size * size);
    long from = Scheduler.START + (dice.chance(0.7) ? 0 : size);
    if (from < until) {
      Retry retry =
          new Retry("retry " + retries.size(), query, new Window(from, until), scheduler.now());
      retries.add(retry);
      scheduler.hit(Fault.QUERY_RETRIED, retry);
      send(new Command.Retry(retry.id(), query.name(), new Period(from, until)));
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
    Launched query =
        new Launched(
            "q" + launched.size(),
            shape,
            dice.chance(scheduler.withOutages ? 0.5 : 0.3) || scheduler.withRevisions,
            from,
            until,
            scheduler.now());
    launched.put(query.name(), query);
    scheduler.note("%s", query);
    send(
        new Command.Launch(
            query.name(),
            query.name(),
            shape.source(stage.recipient(), scheduler.lateMillis, query.emitsChanges()),
            new Period(from, until)));
    return query;
  }

  private void send(Command command) {
    stage.network().logs.append(stage.cast().topics.commands(), "", channel.seal(command));
  }
}
