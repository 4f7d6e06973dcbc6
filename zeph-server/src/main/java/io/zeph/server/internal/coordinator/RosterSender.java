package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.wire.Chunks;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Sends plans and their rosters to the parties, whole or by difference. A large roster goes in
 * steps, between which the coordinator's windows go on.
 */
public final class RosterSender {
  private static final int BYTES_PER_CHUNK = 500_000;
  private static final int EXITS_PER_CHUNK = 100_000;
  private static final int CHUNKS_PER_STEP = 4;

  /** A party reports a lost plan once for each batch of requests, and one copy serves them all. */
  private static final long RESEND_SPACING_MILLIS = 10_000;

  /** Stands for the trustees' topic among the partitions of the controllers' one. */
  private static final int THIRD_PARTIES = -1;

  /**
   * A roster that is on its way.
   *
   * @param seat the first that is still to be looked at
   * @param sent how many entries and exits have gone
   */
  record Transfer(Bytes plan, List<Integer> partitions, boolean difference, int seat, int sent) {
    Key key() {
      return Key.of(plan).and(partitions.get(0)).and(difference ? 1 : 0);
    }
  }

  private final CoordinatorContext context;
  private final Table<Transfer> table;
  private final Deque<Transfer> transfers;
  private final Map<Bytes, Map<Integer, Long>> resentAt = new HashMap<>();

  RosterSender(CoordinatorContext context) {
    this.context = context;
    this.table = new Table<>(context.store(), FormatId.ROSTER_TRANSFER, Transfer.class);
    this.transfers = new ArrayDeque<>(table.all());
  }

  /** Only a partition with a party that is new to the group gets the whole roster. */
  public void publishToControllers(LivePlan plan, @Nullable LivePlan parent) {
    Set<Bytes> known = parent == null ? Set.of() : parent.parties();
    ServerOutbox outbox = context.outbox();
    publish(
        plan,
        parent,
        outbox.requestPartitionsOf(plan.parties().stream().filter(known::contains).toList()),
        outbox.requestPartitionsOf(
            plan.parties().stream().filter(party -> !known.contains(party)).toList()));
  }

  public void publishToThirdParties(LivePlan plan, @Nullable LivePlan parent) {
    List<Bytes> known = parent == null ? List.of() : parent.thirdPartyIds();
    Set<Integer> topic = Set.of(THIRD_PARTIES);
    publish(
        plan,
        parent,
        plan.thirdPartyIds().stream().anyMatch(known::contains) ? topic : Set.of(),
        known.containsAll(plan.thirdPartyIds()) ? Set.of() : topic);
  }

  /** Sends a plan with its whole roster, unless that is on its way. */
  public void resendToControllers(LivePlan plan, int partition) {
    if (transfers.stream()
        .noneMatch(
            each ->
                each.plan().equals(plan.id())
                    && !each.difference()
                    && each.partitions().contains(partition))) {
      context.planMessages().forEach(plan.id(), message -> send(List.of(partition), message));
      // The cached messages of a plan that 0.1.0 made include its roster.
      if (plan.plan().lineage() != null) {
        goOn(new Transfer(plan.id(), List.of(partition), false, 0, 0));
      }
    }
  }

  public void resendToThirdParties(LivePlan plan, long now) {
    if (mayResend(plan.id(), THIRD_PARTIES, now)) {
      resendToControllers(plan, THIRD_PARTIES);
    }
  }

  /** Ends a plan's transfers in this step, for a party that cannot wait for them. */
  public void finish(LivePlan plan) {
    while (transfers.stream().anyMatch(each -> each.plan().equals(plan.id()))) {
      step();
    }
  }

  /** Says yes at most once in a while for one plan and partition. */
  boolean mayResend(Bytes plan, int partition, long now) {
    Map<Integer, Long> times = resentAt.computeIfAbsent(plan, unused -> new HashMap<>());
    Long last = times.get(partition);
    boolean due = last == null || Math.abs(now - last) >= RESEND_SPACING_MILLIS;
    if (due) {
      times.put(partition, now);
    }
    return due;
  }

  boolean hasWork() {
    return !transfers.isEmpty();
  }

  /** Rosters take turns, so that a small one does not wait for a large one. */
  void step() {
    Transfer transfer = transfers.poll();
    if (transfer != null && !goOn(transfer)) {
      table.delete(transfer.key());
    }
  }

  void onRetired(Bytes plan) {
    resentAt.remove(plan);
    transfers.stream()
        .filter(each -> each.plan().equals(plan))
        .forEach(each -> table.delete(each.key()));
    transfers.removeIf(each -> each.plan().equals(plan));
  }

  private void publish(
      LivePlan plan, @Nullable LivePlan parent, Set<Integer> byDifference, Set<Integer> whole) {
    Set<Integer> all = new TreeSet<>(byDifference);
    all.addAll(whole);
    context.planMessages().forEach(plan.id(), message -> send(all, message));
    if (parent != null && !byDifference.isEmpty()) {
      List<Integer> exits =
          parent.members().without(plan.members()).stream()
              .map(PlanMember::index)
              .filter(seat -> seat < plan.plan().seats() && plan.members().find(seat) == null)
              .toList();
      int sent = 0;
      for (List<Integer> some : Chunks.of(exits, EXITS_PER_CHUNK)) {
        send(
            byDifference,
            new Broadcast.RosterChunk(
                plan.id(), true, sent, List.of(), List.of(), some, Bytes.EMPTY));
        sent += some.size();
      }
      goOn(new Transfer(plan.id(), List.copyOf(new TreeSet<>(byDifference)), true, 0, sent));
    }
    if (!whole.isEmpty()) {
      goOn(new Transfer(plan.id(), List.copyOf(new TreeSet<>(whole)), false, 0, 0));
    }
  }

  /** Sends some chunks. If more are left it stores the transfer, and returns true. */
  private boolean goOn(Transfer transfer) {
    LivePlan plan = context.plan(transfer.plan()).orElseThrow();
    long own = plan.generation().serial();
    int seat = transfer.seat();
    int sent = transfer.sent();
    for (int chunk = 0; chunk < CHUNKS_PER_STEP && seat < plan.plan().seats(); chunk++) {
      List<RosterEntry> entries = new ArrayList<>();
      List<Integer> seats = new ArrayList<>();
      for (int bytes = 0; seat < plan.plan().seats() && bytes < BYTES_PER_CHUNK; seat++) {
        PlanMember member = plan.members().find(seat);
        if (member != null && (!transfer.difference() || member.since() == own)) {
          RosterEntry entry = context.entries.of(member);
          entries.add(entry);
          seats.add(seat);
          bytes += entry.size();
        }
      }
      if (!entries.isEmpty()) {
        send(
            transfer.partitions(),
            new Broadcast.RosterChunk(
                plan.id(), transfer.difference(), sent, entries, seats, List.of(), Bytes.EMPTY));
      }
      sent += entries.size();
    }
    context.outbox().requestCommit();
    boolean more = seat < plan.plan().seats();
    if (more) {
      Transfer rest =
          new Transfer(plan.id(), transfer.partitions(), transfer.difference(), seat, sent);
      table.put(rest.key(), rest);
      transfers.add(rest);
    }
    return more;
  }

  private void send(Collection<Integer> partitions, Broadcast.RosterChunk unsigned) {
    send(partitions, Broadcast.FORMAT.encode(unsigned.signed(context.service().keys())));
  }

  private void send(Collection<Integer> partitions, byte[] message) {
    for (int partition : partitions) {
      if (partition == THIRD_PARTIES) {
        context.outbox().toTrustees(message);
      } else {
        context.outbox().toController(partition, message);
      }
    }
  }
}
