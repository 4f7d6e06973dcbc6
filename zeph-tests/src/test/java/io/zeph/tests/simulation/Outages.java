package io.zeph.tests.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Devices, controllers, trustees and the server stay away for up to several timeouts. */
final class Outages {
  /** Leaves a running query the time to release its last window in full. */
  private static final long OVER = Scheduler.CALM + 70_000;

  private final Scheduler scheduler;
  private final Dice dice;

  private Outages(Scheduler scheduler) {
    this.scheduler = scheduler;
    dice = scheduler.dice;
  }

  static void schedule(
      Scheduler scheduler,
      List<Producer> devices,
      List<HostParty> hosts,
      List<TrusteeParty> trustees,
      List<TaskParty> tasks) {
    Outages outages = new Outages(scheduler);
    scheduler.sometimes(
        Fault.DEVICES_OFFLINE, 1, () -> outages.disconnect(Fault.DEVICES_OFFLINE, devices, 0));
    scheduler.sometimes(
        Fault.DEVICES_TRICKLE, 1, () -> outages.disconnect(Fault.DEVICES_TRICKLE, devices, 15_000));
    scheduler.sometimes(
        Fault.CONTROLLER_AWAY, 3, () -> outages.stopOne(Fault.CONTROLLER_AWAY, hosts));
    scheduler.sometimes(Fault.TRUSTEE_AWAY, 2, () -> outages.stopOne(Fault.TRUSTEE_AWAY, trustees));
    scheduler.sometimes(Fault.SERVER_DOWN, 1, () -> outages.stopServer(tasks, hosts));
  }

  /** Mostly half of the devices, which leaves a floor on each side. */
  private void disconnect(Fault fault, List<Producer> devices, long mostApart) {
    List<Producer> all = new ArrayList<>(devices);
    Collections.shuffle(all, dice);
    int count =
        dice.chance(0.6) || scheduler.withRevisions ? all.size() / 2 : 1 + dice.below(all.size());
    scheduler.hit(fault, count);
    long back = scheduler.now() + (scheduler.withRevisions ? 40_000 : length());
    for (Producer device : all.subList(0, count)) {
      device.goOffline(Math.min(OVER, back));
      back += dice.between(0, mostApart);
    }
  }

  private void stopOne(Fault fault, List<? extends LedgerParty<?>> parties) {
    LedgerParty<?> party = dice.pick(parties);
    long millis = length();
    scheduler.hit(fault, party + " for " + millis);
    party.stayAway(millis);
  }

  private void stopServer(List<TaskParty> tasks, List<HostParty> hosts) {
    long millis = length();
    scheduler.hit(Fault.SERVER_DOWN, millis);
    for (TaskParty task : tasks) {
      task.crash();
      task.pauseFor(millis);
    }
    if (dice.chance(0.5)) {
      dice.pick(hosts).stayAway(dice.between(millis, OVER - scheduler.now()));
    }
  }

  private long length() {
    return Math.min(OVER - scheduler.now(), dice.between(8000, 130_000));
  }
}
