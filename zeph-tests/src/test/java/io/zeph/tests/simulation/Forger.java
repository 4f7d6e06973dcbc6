package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.server.internal.runtime.Service;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.RosterEntry;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Protocol;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Writes whatever it is told to the controllers, with the service's true keys. */
final class Forger {
  private final Stage stage;
  private final Service service;
  private int plans;

  Forger(Stage stage) {
    this.stage = stage;
    this.service = stage.cast().service;
  }

  /** Returns the plan's id. */
  Bytes publish(Disclosure disclosure, List<RosterEntry> roster, int floor, int colluders) {
    List<Bytes> leaves =
        roster.stream().map(entry -> entry.leaf(holder(entry).name(), holder(entry).id())).toList();
    Plan plan =
        new Plan(
            service.topics().deployment(),
            service.name(),
            "secret",
            "secret/" + stage.scheduler().dice.below(2),
            ++plans,
            Protocol.PAIRWISE,
            disclosure,
            Condition.ALWAYS,
            0,
            Long.MAX_VALUE,
            floor,
            colluders,
            Plan.DEFAULT_DELTA_EXPONENT,
            List.of(),
            roster.size(),
            Hashes.merkleRoot(leaves),
            null,
            null);
    Bytes encoded = Bytes.of(Plan.FORMAT.encode(plan));
    Bytes signature = service.keys().sign(Broadcast.SignedPlan.LABEL, encoded);
    toAll(Broadcast.FORMAT.encode(new Broadcast.SignedPlan(encoded, signature)));
    toAll(Broadcast.FORMAT.encode(new Broadcast.RosterChunk(plan.id(), 0, roster)));
    return plan.id();
  }

  /** Shows seals for a seat, under the key of this plan or of another. */
  void request(Bytes plan, int member, Window window, Evidence seals, Bytes keyOfPlan) {
    Cast.Person owner = holder(stage.wire().rosters.get(plan).get(member));
    Request request =
        new Request(
            plan,
            stage.wire().plans.get(plan).route(),
            owner.id(),
            window,
            member,
            seals.epoch(),
            seals.chain(),
            seals.marks(),
            seals.links());
    to(owner.host(), Request.FORMAT.encodeTagged(request, channel(keyOfPlan, owner)::hmac));
  }

  /** Announces a set to some of the hosts. */
  void announce(Bytes plan, Window window, BitSet members, IntPredicate hosts) {
    Bytes set = Bytes.of(members.toByteArray());
    byte[] covered =
        Broadcast.Members.authenticatedBytes(
            new Broadcast.Members(plan, window, set, List.of()).setHash());
    for (Cast.Person owner : stage.cast().owners) {
      if (hosts.test(owner.host())) {
        Bytes tag = Bytes.of(channel(plan, owner).hmac(covered, covered.length));
        List<Broadcast.MemberTag> tags = List.of(new Broadcast.MemberTag(owner.id(), tag));
        to(owner.host(), Broadcast.FORMAT.encode(new Broadcast.Members(plan, window, set, tags)));
      }
    }
  }

  private MacKey channel(Bytes plan, Cast.Person owner) {
    return MacKey.of(Channel.key(service.agreement(owner.keys()), plan, owner.id()));
  }

  private Cast.Person holder(RosterEntry entry) {
    return stage.cast().holderOf(entry.certificate());
  }

  private void toAll(byte[] message) {
    IntStream.range(0, stage.cast().sites.size()).forEach(host -> to(host, message));
  }

  private void to(int host, byte[] message) {
    if (host >= 0) {
      stage.scheduler().note("  lie to host %d: %s", host, Trace.of(message));
      stage.wire().onRequestTopic(message, false);
      stage.network().inbox(host).add(message);
    }
  }
}
