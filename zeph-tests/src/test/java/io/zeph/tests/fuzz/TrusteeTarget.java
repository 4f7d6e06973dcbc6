package io.zeph.tests.fuzz;

import io.zeph.controller.internal.trustee.TrusteeRuntime;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.wire.Untrusted;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A server that signs whatever it likes. The input replaces the plan, or one message, of an honest
 * window, which a new trustee or light server then reads from start to end.
 */
final class TrusteeTarget implements FuzzTarget {
  private final PrivateKeys service;
  private final List<byte[]> honest = new ArrayList<>();
  private final Bytes honestPlan;
  private final PublicKeys trusteeKeys;

  TrusteeTarget(String policy, String properties) {
    try (Scene scene = new Scene(policy)) {
      scene.request(properties).finish();
      service = scene.world.service().keys();
      trusteeKeys = scene.trusteeKeys();
      scene.messages(scene.world.topics().trustees()).stream()
          .filter(message -> !SignedAnnotation.FORMAT.matches(message))
          .forEach(honest::add);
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
      TrusteeRuntime trustee = scene.trustee.host();
      for (byte[] message : messages) {
        replies.addAll(
            trustee.process(
                Untrusted.decode(() -> signed(message, plan)).orElse(List.of(message)),
                Scene.START + Scene.MINUTE));
      }
    }
    return replies.stream()
        .map(reply -> reply.value().toArray())
        .anyMatch(
            reply ->
                (LightAnswer.FORMAT.matches(reply)
                        ? LightAnswer.FORMAT.decodeTagged(reply).refusal()
                        : TrusteeAnswer.FORMAT.decodeTagged(reply).refusal())
                    == null);
  }

  private List<byte[]> signed(byte[] message, Bytes plan) {
    if (Dropouts.FORMAT.matches(message)) {
      Dropouts old = Dropouts.FORMAT.decode(message);
      MacKey channel = MacKey.of(Channel.key(service.agree(trusteeKeys), plan, trusteeKeys.id()));
      return List.of(
          Dropouts.FORMAT.encode(
              Dropouts.tagged(
                  plan,
                  old.route(),
                  old.lightServer(),
                  old.round(),
                  BitSet.valueOf(old.members().asBuffer()),
                  channel)));
    }
    if (!SetPart.FORMAT.matches(message)) {
      return List.of(ControllerTarget.signedPlanPart(message, plan, service).orElse(message));
    }
    SetPart part = SetPart.FORMAT.decode(message);
    SetPart.Header header = part.header();
    return SetPart.of(
            plan, header.route(), header.trustees(), header.window(), part.descriptors(), service)
        .stream()
        .map(SetPart.FORMAT::encode)
        .toList();
  }
}
