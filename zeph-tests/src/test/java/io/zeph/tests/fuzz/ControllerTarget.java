package io.zeph.tests.fuzz;

import io.zeph.controller.internal.ControllerRuntime;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.Token;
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
 * an honest window, which a new controller then reads from start to end.
 */
final class ControllerTarget implements FuzzTarget {
  private final PrivateKeys service;
  private final BiFunction<Bytes, Bytes, MacKey> channels;
  private final List<byte[]> honest = new ArrayList<>();
  private final Bytes honestPlan;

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
      honestPlan = Plan.FORMAT.decode(honest.get(0)).id();
    }
  }

  @Override
  public List<byte[]> seeds() {
    return IntStream.range(0, honest.size())
        .mapToObj(i -> FuzzTarget.withKind(i, honest.get(i)))
        .toList();
  }

  @Override
  public boolean run(byte[] input) {
    List<byte[]> messages = new ArrayList<>(honest);
    messages.set(FuzzTarget.kind(input, honest.size()), FuzzTarget.body(input));
    Bytes plan =
        Untrusted.decode(() -> Plan.FORMAT.decode(messages.get(0)).id()).orElse(honestPlan);
    List<OutgoingRecord> replies = new ArrayList<>();
    try (Scene scene = new Scene()) {
      ControllerRuntime host = scene.controller.host();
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
                Broadcast.RosterChunk.signed(plan, chunk.first(), chunk.entries(), service)))
        : Optional.empty();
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
      Request old = RequestBatch.FORMAT.decodeTagged(message).requests().get(0);
      return RequestBatch.FORMAT.encodeTagged(
          RequestBatch.of(
              List.of(
                  new Request(
                      plan,
                      old.route(),
                      old.party(),
                      old.window(),
                      old.member(),
                      old.epoch(),
                      old.chain(),
                      old.marks(),
                      old.links(),
                      old.counts(),
                      0))),
          channels.apply(plan, old.party())::hmac);
    }
    Broadcast broadcast = Broadcast.FORMAT.decode(message);

    if (broadcast instanceof Broadcast.Members members) {
      Bytes hash =
          new Broadcast.Members(plan, members.window(), members.set(), List.of()).setHash();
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
          new Broadcast.Members(plan, members.window(), members.set(), tags));
    }
    return message;
  }
}
