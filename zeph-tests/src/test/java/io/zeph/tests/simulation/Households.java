package io.zeph.tests.simulation;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.internal.Registry;
import io.zeph.shared.internal.message.Credentials;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** The owners, who join, change their minds, replace their devices and leave. */
final class Households {
  private static final long WITHDRAW_WITHIN_MILLIS = 10_000;

  final List<Producer> producers = new ArrayList<>();

  private final Stage stage;
  private final Scheduler scheduler;
  private final Dice dice;
  private final Oracle oracle;
  private final List<HostParty> hosts;
  private final Rule common;
  private final double shareWithLevel;
  private final double shareOfOldDevices;
  private final Set<Cast.Person> erased = new HashSet<>();

  Households(Stage stage, List<HostParty> hosts, Rule common, Queries queries) {
    this.stage = stage;
    this.hosts = hosts;
    this.common = common;
    scheduler = stage.scheduler();
    dice = scheduler.dice;
    oracle = stage.oracle();
    shareWithLevel = dice.chance(0.3) ? 0.5 : 1;
    shareOfOldDevices = dice.chance(0.15) ? 0.4 : 0;
    List<Cast.Person> owners = new ArrayList<>(stage.cast().owners);
    Collections.shuffle(owners, dice);
    // A revision needs two floors of three.
    owners.subList(0, scheduler.withOutages ? 6 : 4 + dice.below(2)).forEach(this::enrol);
    if (dice.chance(0.2)) {
      enrol(owners.get(0));
    }
    // No new party joins, which would get the whole roster unasked.
    stage.network().missedPlans.afterFirst(() -> join(owners.get(1)));
    scheduler.sometimes(
        Fault.OWNER_JOINED, 2, () -> join(dice.pick(owners.subList(3, owners.size()))));
    scheduler.sometimes(
        Fault.POLICY_CHANGED, 4, () -> withStream(Fault.POLICY_CHANGED, this::changePolicy));
    scheduler.sometimes(
        Fault.DEVICE_REPLACED, 1, () -> withStream(Fault.DEVICE_REPLACED, this::replaceDevice));
    scheduler.sometimes(Fault.OWNER_ERASED, 1, () -> withStream(Fault.OWNER_ERASED, this::erase));
    scheduler.sometimes(Fault.STREAM_MOVED, 3, () -> withStream(Fault.STREAM_MOVED, this::move));
    scheduler.sometimes(
        Fault.PAST_MADE_PUBLIC,
        1,
        () -> withStream(Fault.PAST_MADE_PUBLIC, stream -> publishPast(stream, queries)));
  }

  void onDormantWindow() {
    if (scheduler.now() < Scheduler.CALM - WITHDRAW_WITHIN_MILLIS
        && scheduler.has(Fault.WITHDRAWN_WHILE_DORMANT)
        && dice.chance(0.5)) {
      scheduler.within(WITHDRAW_WITHIN_MILLIS, () -> withdrawOne(Fault.WITHDRAWN_WHILE_DORMANT));
    }
  }

  void withdrawOne(Fault fault) {
    withStream(
        fault,
        stream -> {
          PolicyText policy = consent(stream, Rule.PRIVATE, false);
          hostOf(stream).apply(registry -> registry.setPolicy(stream.name(), policy));
        });
  }

  private void join(Cast.Person owner) {
    if (hosts.get(owner.host()).isReachable()
        && !erased.contains(owner)
        && !oracle.isRevoked(owner)) {
      scheduler.hit(Fault.OWNER_JOINED, owner.name());
      enrol(owner);
    }
  }

  private void enrol(Cast.Person owner) {

    Oracle.Source stream =
        oracle.addStream(owner, dice.chance(0.8) ? "north" : "south", dice.chance(shareWithLevel));
    Enrolment enrolment =
        Enrolment.of(owner.name(), stream.name(), "Sensor")
            .withMetadata(Map.of("region", oracle.regionAt(stream, 0)))
            .withDevice(
                new DeviceOptions(
                    null, common != Rule.NOISY && dice.chance(0.1), dice.chance(shareOfOldDevices)))
            .withPolicy(choose(stream, scheduler.withOutages ? 0.96 : 0.85));
    addDevice(stream, registry -> registry.enrol(List.of(enrolment)).get(0));
  }

  private void addDevice(Oracle.Source stream, Function<Registry, Credentials> order) {
    Credentials credentials =
        hostOf(stream).changeWithFixedDraws(stream.name() + "/" + producers.size(), order);
    producers.add(new Producer(stage, stream, credentials));
  }

  private void withStream(Fault fault, Consumer<Oracle.Source> action) {
    List<Oracle.Source> reachable =
        oracle.enrolled().stream()
            .filter(stream -> hostOf(stream).isReachable() && !oracle.isRevoked(stream.owner()))
            .toList();
    if (!reachable.isEmpty()) {
      Oracle.Source stream = dice.pick(reachable);
      scheduler.hit(fault, stream.name());
      oracle.onChange(stream, Math.max(scheduler.now(), hostOf(stream).clock()));
      action.accept(stream);
    }
  }

  private void changePolicy(Oracle.Source stream) {
    PolicyText policy = choose(stream, 0.3);
    hostOf(stream).apply(registry -> registry.setPolicy(stream.name(), policy));
    if (scheduler.withLightServer && dice.chance(0.6)) {
      // A device has its two-server terms from its credentials.
      replaceDevice(stream);
    }
  }

  private void move(Oracle.Source stream) {
    String region = oracle.move(stream, hostOf(stream).clock());
    hostOf(stream).apply(registry -> registry.setMetadata(stream.name(), Map.of("region", region)));
  }

  /** An analyst then asks for the stream alone, in time in which it may have hidden others. */
  private void publishPast(Oracle.Source stream, Queries queries) {
    PolicyText policy = consent(stream, Rule.PUBLIC, true);
    hostOf(stream).apply(registry -> registry.setPolicy(stream.name(), policy));
    scheduler.within(3000, () -> queries.backfill(Shape.STREAMS));
  }

  /** The old device goes on, as a stolen one would. */
  private void replaceDevice(Oracle.Source stream) {
    addDevice(stream, registry -> registry.replaceDevice(stream.name(), null, null));
  }

  private void erase(Oracle.Source stream) {
    erased.add(stream.owner());
    oracle.erase(stream.owner());
    hostOf(stream).apply(registry -> registry.erase(stream.owner().name()));
  }

  private PolicyText choose(Oracle.Source stream, double conformity) {
    Rule rule = dice.chance(conformity) ? common : dice.pick(Rule.offered(scheduler));
    return consent(stream, rule, dice.chance(0.6));
  }

  private PolicyText consent(Oracle.Source stream, Rule rule, boolean backfill) {
    scheduler.note("%s is %s, backfill %s", stream.name(), rule, backfill);
    oracle.consent(stream, new Oracle.Consent(hostOf(stream).clock(), rule, backfill));
    return rule.text(backfill, stage, stream.owner());
  }

  private HostParty hostOf(Oracle.Source stream) {
    return hosts.get(stream.owner().host());
  }
}
