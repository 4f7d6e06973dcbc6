package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Chunks;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/**
 * Tells controllers which streams are in a window's total, once that is final: the MEMBERS message
 * of docs/protocol.md.
 */
public final class SetAnnouncer {
  /** Keeps a MEMBERS message under Kafka's limit, beside the largest set. */
  private static final int TAGS_PER_MESSAGE = 10_000;

  private final CoordinatorContext context;
  private final LivePlan plan;
  private final Window window;
  private final int attempt;

  public SetAnnouncer(Round round) {
    this.context = round.context();
    this.plan = round.plan();
    this.window = round.window();
    this.attempt = round.attempt();
  }

  /** Tells the set to the controllers of some members, and returns its hash. */
  public Bytes announce(WindowSet set, IntPredicate to) {
    return send(set.bits(), set.provers(), to);
  }

  /** Tells the controllers of some members that no token is wanted. */
  public void callOff(IntPredicate to) {
    send(Bytes.EMPTY, Bytes.EMPTY, to);
  }

  private Bytes send(Bytes set, Bytes provers, IntPredicate to) {
    Bytes setHash =
        new Broadcast.Members(plan.id(), window, set, List.of(), provers, attempt).setHash();
    byte[] authenticated = Broadcast.Members.authenticatedBytes(setHash);
    Partitions partitions = context.service().partitions();
    Map<Integer, List<Broadcast.MemberTag>> byPartition = new TreeMap<>();
    Set<Bytes> addressed = new HashSet<>();
    for (PlanMember member : plan.members()) {
      if (to.test(member.index()) && addressed.add(member.party())) {
        Bytes tag = Bytes.of(plan.channel(member).hmac(authenticated, authenticated.length));
        byPartition
            .computeIfAbsent(partitions.ofController(member.party()), unused -> new ArrayList<>())
            .add(new Broadcast.MemberTag(member.party(), tag));
        if (addressed.size() == plan.parties().size()) {
          break;
        }
      }
    }
    byPartition.forEach(
        (partition, tags) -> {
          for (List<Broadcast.MemberTag> chunk : Chunks.of(tags, TAGS_PER_MESSAGE)) {
            context
                .outbox()
                .toControllers(
                    List.of(partition),
                    new Broadcast.Members(plan.id(), window, set, chunk, provers, attempt));
          }
        });
    return setHash;
  }
}
