package io.zeph.tests.simulation;

import io.zeph.shared.internal.plan.Plan;
import io.zeph.tests.world.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One seed: two minutes of a small deployment under faults, and then calm until all is done. */
final class Simulation {
  private static final long DRAIN_STEP = 15_000;
  private static final long GIVE_UP = Scheduler.START + 900_000;
  private static final long OVER_A_YEAR = Duration.ofDays(400).toMillis();

  private final Scheduler scheduler;
  private final Dice dice;
  private final Stage stage;
  private final List<TaskParty> tasks = new ArrayList<>();
  private final List<HostParty> hosts = new ArrayList<>();
  private final List<TrusteeParty> trustees = new ArrayList<>();
  private List<Producer> producers = List.of();

  private Simulation(Cast cast, Scheduler scheduler) {
    this.scheduler = scheduler;
    dice = scheduler.dice;
    Wire wire = new Wire(cast.schema, scheduler);
    Oracle oracle = new Oracle();
    Arrivals arrivals = new Arrivals(scheduler, oracle, wire);
    Mishaps mishaps = new Mishaps(wire);
    Network network = new Network(cast, scheduler, wire, arrivals, mishaps);
    stage = new Stage(cast, scheduler, oracle, wire, network, arrivals, mishaps);
  }

  /** Adds what happened to the counts, and to the trace unless that is null. */
  static Optional<Invariant.Violation> run(
      Cast cast, long seed, Map<String, Long> counts, List<String> trace) {
    Simulation simulation = new Simulation(cast, new Scheduler(seed, counts, trace));
    try {
      simulation.play();
      return Optional.empty();
    } catch (Invariant.Violation e) {
      return Optional.of(e);
    } catch (RuntimeException e) {
      return Optional.of(new Invariant.Violation(Invariant.NO_PARTY_FAILS, e.toString(), e));
    } finally {
      simulation.hosts.forEach(HostParty::stop);
      simulation.trustees.forEach(TrusteeParty::stop);
      simulation.producers.forEach(Producer::stop);
      if (simulation.scheduler.has(Fault.OWNER_REVOKED)) {
        cast.renewService();
      }
    }
  }

  private void play() {
    Rule common = commonRule();
    TokenAudit tokens = new TokenAudit(stage);
    for (int host = 0; host < stage.cast().sites.size(); host++) {
      hosts.add(new HostParty(stage, host, tokens));
    }
    TrusteeAudit answers = new TrusteeAudit(stage, tokens);
    while (scheduler.withTrustees && trustees.size() < stage.cast().trustees.size()) {
      trustees.add(new TrusteeParty(stage, trustees.size(), answers::onAnswer));
    }
    RoundAudit rounds = new RoundAudit(stage, tokens);
    if (scheduler.withLightServer) {
      trustees.add(new TrusteeParty(stage, 0, rounds::onAnswer));
    }
    Queries queries = new Queries(stage, common);
    Households households = new Households(stage, hosts, common, queries);
    producers = households.producers;
    RowAudit rows = new RowAudit(stage, queries, households::onDormantWindow);
    Readers readers = new Readers(stage, hosts);
    Liar liar = new Liar(stage, common);
    Runnable afterCommit =
        () -> {
          stage.network().forwardRequests(liar);
          rows.readNewRows();
        };
    for (Task task : Task.startAll(stage.cast().service, stage.network().logs, scheduler.now())) {
      tasks.add(new TaskParty(nameOfTask(tasks.size()), task, stage, afterCommit));
    }
    scheduleFaults(liar);
    Outages.schedule(scheduler, producers, hosts, trustees, tasks);

    scheduler.runUntil(Scheduler.CALM);
    parties().stream()
        .filter(party -> party.clock() != scheduler.now())
        .forEach(party -> party.setClockError(0));
    scheduler.runUntil(scheduler.horizon + DRAIN_STEP);
    while (!stage.network().isIdle() || !parties().stream().allMatch(Party::isAwake)) {
      scheduler.runUntil(scheduler.now() + DRAIN_STEP);
    }
    await(
        Invariant.ONE_FINAL_ROW,
        GIVE_UP,
        () -> missingRow(rows).map(place -> "no row for " + place));
    checkWindows(queries, rows, new Excuses(stage, tokens, tasks, stations()));
    // A list that expired on its way is offered again only after most of an hour.
    if (stage.cast().owners.stream().anyMatch(stage.oracle()::isRevoked)
        && !scheduler.has(Fault.INPUT_EXPIRED)) {
      checkRevocationTravels();
    }
    // After a loss of input, a controller that was away takes its time to announce erasures again.
    await(Invariant.ERASED_STAYS_ERASED, GIVE_UP, () -> ErasureAudit.findLeftover(stage, tasks));
    readers.readAll();
    if (scheduler.showsRecovery()) {
      RecoveryAudit.check(stage, queries, rows, common);
    }
    if (scheduler.withLightServer) {
      new WeekLater(stage, liar.forger, rounds).play(households, stations());
    }
  }

  private void checkWindows(Queries queries, RowAudit rows, Excuses excuses) {
    LossAudit losses = new LossAudit(stage, queries, excuses);

    await(Invariant.NO_READING_IS_LOST, GIVE_UP, () -> losses.findLost(rows.windows()));
    if (scheduler.lateMillis < Plan.DEFAULT_LATE_MILLIS) {
      // A run that began at the last moment may still wait for controllers, and then for tokens.
      long end = scheduler.now() + scheduler.lateMillis + 3 * Cast.PATIENCE.toMillis();
      await(
          Invariant.DORMANT_STATE_ENDS,
          end,
          () -> DormancyAudit.findLeftover(stage, tasks, rows.windows()));
      scheduler.countByProtocol("late periods ended", 1);
    }
    losses.count();
    List<WindowRecord> windows = rows.windows();
    rows.checkValues(windows);
    PartAudit.check(stage, excuses, windows);
    windows.forEach(new ReasonAudit(stage, queries, excuses)::check);
  }

  /** Lets time pass until there is nothing to complain of. */
  private void await(Invariant invariant, long deadline, Supplier<Optional<String>> complaint) {
    for (Optional<String> left = complaint.get(); left.isPresent(); left = complaint.get()) {
      invariant.require(scheduler.now() < deadline, left::get);
      scheduler.runUntil(scheduler.now() + DRAIN_STEP);
    }
  }

  private Optional<String> missingRow(RowAudit rows) {
    return rows.missingRow(tasks.stream().anyMatch(TaskParty::mayHaveLostAPlan));
  }

  private void checkRevocationTravels() {
    await(
        Invariant.REVOCATION_LASTS,
        GIVE_UP,
        () ->
            stations().stream()
                .filter(party -> !party.knowsRevocation())
                .findFirst()
                .map(party -> party + " is never told"));
  }

  private Rule commonRule() {
    if (scheduler.withLightServer) {
      return Rule.PROVED;
    }
    return scheduler.showsRecovery() || dice.chance(0.55)
        ? Rule.AT_LEAST_3
        : dice.chance(0.65) ? Rule.NOISY : dice.pick(List.of(Rule.OWN, Rule.SHIFTED));
  }

  private void scheduleFaults(Liar liar) {
    scheduler.sometimes(
        Fault.SHORT_RETENTION, 1, () -> scheduler.hit(Fault.SHORT_RETENTION, "of all"));
    scheduler.sometimes(Fault.MESSAGE_REPLAYED, 6, stage.network()::replayOldMessages);
    scheduler.sometimes(
        Fault.PARTY_STALLED, 4, () -> victim(Fault.PARTY_STALLED, parties()).pause());
    scheduler.sometimes(
        Fault.TASK_CLOCK_JUMPED,
        3,
        () -> victim(Fault.TASK_CLOCK_JUMPED, tasks).setClockError(jump()));
    scheduler.sometimes(
        Fault.CONTROLLER_CLOCK_JUMPED,
        3,
        () -> victim(Fault.CONTROLLER_CLOCK_JUMPED, hosts).setClockError(wildJump()));
    scheduler.sometimes(
        Fault.PRODUCER_CLOCK_JUMPED,
        3,
        () -> victim(Fault.PRODUCER_CLOCK_JUMPED, producers).setClockError(wildJump()));
    scheduler.sometimes(Fault.PRODUCER_RESTORED, 3, () -> dice.pick(producers).restoreOldBackup());
    scheduler.sometimes(Fault.PRODUCER_LOST_STATE, 2, () -> dice.pick(producers).loseState());
    scheduler.sometimes(
        Fault.TRUSTEE_CLOCK_JUMPED,
        3,
        () ->
            victim(Fault.TRUSTEE_CLOCK_JUMPED, trustees)
                .setClockError(dice.between(-100_000, 30_000)));

    scheduler.sometimes(Fault.PRODUCER_CLONED, 1, this::cloneProducer);
    scheduleRollbacks(Fault.CONTROLLER_RESTORED, hosts, liar);
    scheduleRollbacks(Fault.TRUSTEE_RESTORED, trustees, liar);
    scheduler.sometimes(Fault.OWNER_REVOKED, 1, () -> revokeOwner(liar));
    scheduler.sometimes(Fault.TASK_FILES_OUTDATED, 2, () -> dice.pick(tasks).stopFlushing());
    scheduler.sometimes(Fault.INPUT_EXPIRED, 2, () -> dice.pick(tasks).stayDownTooLong());
    scheduler.sometimes(Fault.JOURNAL_EXPIRED, 3, () -> dice.pick(stations()).expireJournal());
  }

  private void revokeOwner(Liar liar) {
    LedgerParty<?> told = dice.pick(stations());
    if (told.isReachable()) {
      Cast.Person owner = dice.pick(stage.cast().owners);
      scheduler.hit(Fault.OWNER_REVOKED, owner.name() + " at " + told);
      told.revoke(owner);
      scheduler.within(20_000, liar::countRevokedOwner);
      scheduler.within(40_000, liar::countRevokedOwner);
    }
  }

  private void scheduleRollbacks(Fault fault, List<? extends LedgerParty<?>> parties, Liar liar) {
    scheduler.sometimes(
        fault,
        2,
        () -> {
          Runnable rollback = dice.pick(parties).backUp(fault);
          scheduler.within(
              Math.min(50_000, Scheduler.CALM - scheduler.now()),
              () -> {
                rollback.run();
                scheduler.at(
                    scheduler.now() + dice.between(5000, 30_000), liar::tryAnOldWindowAgain);
              });
        });
  }

  private List<LedgerParty<?>> stations() {
    return Stream.<LedgerParty<?>>concat(hosts.stream(), trustees.stream()).toList();
  }

  private void cloneProducer() {
    Producer original = dice.pick(producers);
    Producer twin = original.twin();
    twin.takeOver(original, Fault.PRODUCER_CLONED);
    producers.add(twin);
  }

  private Party victim(Fault fault, List<? extends Party> candidates) {
    Party party = dice.pick(candidates);
    scheduler.hit(fault, party);
    return party;
  }

  private long jump() {
    long most = dice.chance(0.5) ? 4000 : 70_000;
    return dice.between(-most, most);
  }

  private long wildJump() {
    return dice.chance(0.8)
        ? jump()
        : dice.pick(List.of(-OVER_A_YEAR, -400_000L, 400_000L, OVER_A_YEAR));
  }

  private List<Party> parties() {
    return Stream.of(tasks, hosts, trustees, producers).<Party>flatMap(List::stream).toList();
  }

  private static String nameOfTask(int index) {
    return index == 0 ? "manager" : (index % 2 == 1 ? "shard " : "coordinator ") + (index - 1) / 2;
  }
}
