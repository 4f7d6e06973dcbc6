package io.zeph.tests.fuzz;

import io.zeph.controller.internal.ControllerRuntime;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Lineage;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.wire.Untrusted;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/**
 * A server that signs and tags whatever it likes. The input replaces the plan, or one message, of
 * an honest window, which a new controller then reads from start to end. The plan is a first
 * generation, or changes its parent's roster by a difference.
 */
final class ControllerTarget implements FuzzTarget {
  private final PrivateKeys service;
  private final BiFunction<Bytes, Bytes, MacKey> channels;
  private final List<byte[]> honest = new ArrayList<>();
  private final List<byte[]> parent = new ArrayList<>();
  private final List<byte[]> child = new ArrayList<>();

  ControllerTarget() {
    try (Scene scene = new Scene().request().finish()) {
      service = scene.world.service().keys();
      channels = scene.channels();
      // Each partition has its own copy of a broadcast, and a host needs one.
      Map<Bytes, Integer> stages = new LinkedHashMap<>();
      scene
          .messages(scene.world.topics().requests())
          .forEach(bytes -> stages.put(Bytes.of(bytes), stage(bytes)));
      stages.keySet().stream()
          .sorted(Comparator.comparing(stages::get))
          .forEach(bytes -> honest.add(bytes.toArray()));
      honest.set(
          0, ((Broadcast.SignedPlan) Broadcast.FORMAT.decode(honest.get(0))).plan().toArray());
    }
    Plan first = Plan.FORMAT.decode(honest.get(0));
    honest.subList(0, 2).forEach(message -> parent.add(authenticated(message, first.id())));
    RosterEntry entry =
        ((Broadcast.RosterChunk) Broadcast.FORMAT.decode(honest.get(1))).entries().get(0);
    // A stream leaves its seat and takes it again, so the roster's root stays.
    child.add(Plan.FORMAT.encode(childOf(first, 2)));
    child.add(
        Broadcast.FORMAT.encode(
            new Broadcast.RosterChunk(
                Bytes.EMPTY, true, 0, List.of(entry), List.of(0), List.of(0), Bytes.EMPTY)));
    child.addAll(honest.subList(2, honest.size()));
  }

  @Override
  public List<byte[]> seeds() {
    return IntStream.range(0, 2 * honest.size())
        .mapToObj(
            i ->
                FuzzTarget.withKind(i, (i < honest.size() ? honest : child).get(i % honest.size())))
        .toList();
  }

  @Override
  public boolean run(byte[] input) {
    int kind = FuzzTarget.kind(input, 2 * honest.size());
    boolean isChild = kind >= honest.size();
    List<byte[]> messages = new ArrayList<>(isChild ? child : honest);
    Bytes honestPlan = Plan.idOf(Bytes.of(messages.get(0)));
    messages.set(kind % honest.size(), FuzzTarget.body(input));
    Bytes plan =
        Untrusted.decode(() -> Plan.FORMAT.decode(messages.get(0)).id()).orElse(honestPlan);
    List<OutgoingRecord> replies = new ArrayList<>();
    try (Scene scene = new Scene()) {
      ControllerRuntime host = scene.controller.host();
      if (isChild) {
        host.process(parent, Scene.START + Scene.MINUTE);
      }
      for (byte[] message : messages) {
        byte[] sent = Untrusted.decode(() -> authenticated(message, plan)).orElse(message);
        replies.addAll(host.process(List.of(sent), Scene.START + Scene.MINUTE));
      }
    }
    return replies.stream().anyMatch(reply -> Token.FORMAT.matches(reply.value().toArray()));
  }

  /** Signs a plan, or gives a part of a roster that plan's id. Empty for any other message. */
  static Optional<byte[]> signedPlanPart(byte[] message, Bytes plan, PrivateKeys service) {
    if (Plan.FORMAT.matches(message)) {
      Bytes body = Bytes.of(message);
      return Optional.of(
          Broadcast.FORMAT.encode(
              new Broadcast.SignedPlan(body, service.sign(Broadcast.SignedPlan.LABEL, body))));
    }
    return Broadcast.FORMAT.matches(message)
            && Broadcast.FORMAT.decode(message) instanceof Broadcast.RosterChunk chunk
        ? Optional.of(
            Broadcast.FORMAT.encode(
                new Broadcast.RosterChunk(
                        plan,
                        chunk.difference(),
                        chunk.first(),
                        chunk.entries(),
                        chunk.seats(),
                        chunk.exits(),
                        Bytes.EMPTY)
                    .signed(service)))
        : Optional.empty();
  }

  private static Plan childOf(Plan plan, int changes) {
    return new Plan(
        plan.deployment(),
        plan.service(),
        plan.query(),
        plan.route(),
        plan.generation() + 1,
        plan.setup(),
        plan.disclosure(),
        plan.filter(),
        plan.fromMillis(),
        plan.untilMillis(),
        plan.floor(),
        plan.colluders(),
        plan.deltaExponent(),
        plan.distortions(),
        plan.rosterSize(),
        plan.rosterRoot(),
        plan.recipient(),
        plan.cells(),
        plan.lateMillis(),
        new Lineage(plan.id(), plan.seats(), changes));
  }

  private static int stage(byte[] message) {
    if (RequestBatch.FORMAT.matches(message)) {
      return 2;
    }
    Broadcast broadcast = Broadcast.FORMAT.decode(message);
    if (broadcast instanceof Broadcast.SignedPlan) {
      return 0;
    }
    if (broadcast instanceof Broadcast.RosterChunk) {
      return 1;
    }
    return broadcast instanceof Broadcast.Members ? 3 : 4;
  }

  private byte[] authenticated(byte[] message, Bytes plan) {
    Optional<byte[]> planPart = signedPlanPart(message, plan, service);
    if (planPart.isPresent()) {
      return planPart.get();
    }
    if (RequestBatch.FORMAT.matches(message)) {
      RequestBatch old = RequestBatch.FORMAT.decodeTagged(message);
      return RequestBatch.FORMAT.encodeTagged(
          new RequestBatch(
              plan, old.route(), old.party(), old.window(), old.attempt(), old.streams()),
          channels.apply(plan, old.party())::hmac);
    }
    Broadcast broadcast = Broadcast.FORMAT.decode(message);

    if (broadcast instanceof Broadcast.Members members) {
      Bytes hash =
          new Broadcast.Members(
                  plan,
                  members.window(),
                  members.set(),
                  List.of(),
                  members.provers(),
                  members.attempt())
              .setHash();
      byte[] covered = Broadcast.Members.authenticatedBytes(hash);
      List<Broadcast.MemberTag> tags =
          members.tags().stream()
              .map(Broadcast.MemberTag::party)
              .map(
                  id ->
                      new Broadcast.MemberTag(
                          id, Bytes.of(channels.apply(plan, id).hmac(covered, covered.length))))
              .toList();
      return Broadcast.FORMAT.encode(
          new Broadcast.Members(
              plan, members.window(), members.set(), tags, members.provers(), members.attempt()));
    }
    return message;
  }
}
