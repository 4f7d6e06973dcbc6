package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.tests.world.Logs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The unreliable paths between Kafka and the devices and controllers. */
final class Network {
  private static final long SETTLING_MILLIS = 2000;

  final Logs logs;
  final MissedPlans missedPlans;

  private final Cast cast;
  private final Scheduler scheduler;
  private final Wire wire;
  private final Arrivals arrivals;
  private final Mishaps mishaps;

  /** For each partition of the requests, the hosts that have announced a party in it. */
  private final Map<Integer, Set<Integer>> readers = new HashMap<>();

  private final List<List<byte[]>> inboxes = new ArrayList<>();
  private final int[] forwarded = new int[Cast.PARTITIONS];
  private final List<List<byte[]>> trusteeInboxes = new ArrayList<>();
  private int forwardedToTrustees;
  private final double rate;
  private long busyUntil;

  Network(Cast cast, Scheduler scheduler, Wire wire, Arrivals arrivals, Mishaps mishaps) {
    this.arrivals = arrivals;
    this.mishaps = mishaps;
    this.cast = cast;
    this.scheduler = scheduler;
    this.wire = wire;
    missedPlans = new MissedPlans(scheduler, mishaps);
    cast.owners.forEach(owner -> follow(owner.party()));
    logs = new Logs(cast.topics, Cast.PARTITIONS);
    cast.sites.forEach(site -> inboxes.add(new ArrayList<>()));
    cast.trustees.forEach(trustee -> trusteeInboxes.add(new ArrayList<>()));
    rate = scheduler.dice.pick(List.of(0.01, 0.03, 0.1));
  }

  /** All that has reached a host, which it reads again from its stored position after a crash. */
  List<byte[]> inbox(int host) {
    return inboxes.get(host);
  }

  List<byte[]> trusteeInbox(int trustee) {
    return trusteeInboxes.get(trustee);
  }

  /** Whether all that was delayed has arrived, and has had time to take effect. */
  boolean isIdle() {
    return busyUntil < scheduler.now();
  }

  void fromDevice(String stream, byte[] record) {
    wire.onRecord(record);
    carry(
        record,
        () -> {
          logs.append(cast.topics.records(), stream, record);
          arrivals.add(record);
        });
  }

  void fromController(OutgoingRecord message) {
    byte[] bytes = message.value().toArray();
    if (SignedAnnotation.FORMAT.matches(bytes)) {
      Annotation annotation = SignedAnnotation.FORMAT.decode(bytes).annotation();
      // The last owner of a shared party goes back to acting for itself.
      if (annotation.delegation() == null) {
        follow(cast.holderOf(annotation.certificate()).id());
      }
    }
    carry(
        bytes,
        () -> {
          logs.append(message.topic(), message.key(), bytes);
          arrivals.add(bytes);
        });
  }

  /** Passes on what the transformer has committed, after a liar has had a look at it. */
  void forwardRequests(Liar liar) {
    List<Logs.Message> toTrustees = logs.partition(cast.topics.trustees(), 0);
    while (forwardedToTrustees < toTrustees.size()) {
      byte[] message = toTrustees.get(forwardedToTrustees++).value();
      wire.onServerMessage(message, true);
      liar.intercept(message);
      for (int trustee = 0; trustee < trusteeInboxes.size(); trustee++) {
        deliver("trustee " + trustee, trusteeInbox(trustee), message);
      }
    }
    for (int partition = 0; partition < Cast.PARTITIONS; partition++) {
      List<Logs.Message> log = logs.partition(cast.topics.requests(), partition);
      while (forwarded[partition] < log.size()) {
        byte[] message = log.get(forwarded[partition]++).value();
        if (liar.replaces(message)) {
          continue;
        }
        wire.onServerMessage(message, true);
        liar.intercept(message);
        for (int host : readersOf(message, partition)) {
          deliver("host " + host, inbox(host), message);
        }
      }
    }
  }

  void replayOldMessages() {
    Dice dice = scheduler.dice;
    Topics topics = cast.topics;
    String topic =
        dice.pick(
            List.of(
                topics.records(),
                topics.replies(),
                topics.requests(),
                topics.commands(),
                topics.trustees()));
    List<Logs.Message> old = logs.of(topic);
    for (int left = old.isEmpty() ? 0 : 1 + dice.below(12); left > 0; left--) {
      Logs.Message message = dice.pick(old);
      Integer partition = message.partition();
      if (logs.partitions(topic) > 1 && dice.chance(0.3)) {
        partition = dice.below(Cast.PARTITIONS);
      }
      scheduler.hit(Fault.MESSAGE_REPLAYED, Trace.of(message.value()));
      logs.append(new Logs.Message(topic, partition, message.key(), message.value()));
    }
  }

  /** Other hosts on the partition would only pass a request over. */
  private List<Integer> readersOf(byte[] message, int partition) {
    int addressed =
        RequestBatch.FORMAT.matches(message) ? cast.hostOf(RequestBatch.addressee(message)) : -1;
    return readers.getOrDefault(partition, Set.of()).stream()
        .filter(host -> addressed < 0 || host == addressed)
        .toList();
  }

  private void follow(Bytes party) {
    readers
        .computeIfAbsent(cast.service.partitions().ofController(party), unused -> new TreeSet<>())
        .add(cast.hostOf(party));
  }

  private void deliver(String reader, List<byte[]> inbox, byte[] message) {
    if (!missedPlans.hides(reader, message)) {
      carry(message, () -> inbox.add(message));
    }
  }

  /** The network is not idle until then. */
  void at(long time, Runnable delivery) {
    busyUntil = Math.max(busyUntil, time + SETTLING_MILLIS);
    scheduler.at(time, delivery);
  }

  private long later(long millis, Runnable delivery) {
    long time = scheduler.now() + scheduler.dice.between(0, millis);
    at(time, delivery);
    return time;
  }

  private void carry(byte[] message, Runnable delivery) {
    Object label = Trace.of(message);
    scheduler.note("  %s", label);
    if (scheduler.strikes(Fault.MESSAGE_LOST, rate / 2, label)) {
      if (SignedAnnotation.FORMAT.matches(message)
          || SignedCommand.FORMAT.matches(message)
          || Notice.FORMAT.matches(message)
          || Resend.FORMAT.matches(message)) {
        // These are sent again until they arrive.
        later(20_000, delivery);
      } else {
        mishaps.onLost(message);
      }
      return;
    }
    if (scheduler.strikes(Fault.MESSAGE_REPEATED, 2 * rate, label)) {
      later(scheduler.dice.pick(List.of(0, 100, 40_000)), delivery);
    }
    if (scheduler.strikes(Fault.MESSAGE_DELAYED, 2 * rate, label)) {
      mishaps.onDelayed(message, later(scheduler.dice.pick(List.of(100, 4000, 40_000)), delivery));
    } else {
      delivery.run();
    }
  }
}
