package io.zeph.tests.fuzz;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.wire.Untrusted;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.World;
import java.util.ArrayList;
import java.util.List;

/**
 * A device that seals and tags whatever it likes as its report, or a light server that tags any
 * answer or receipt. The first round waits for its answer, and the second for one report.
 */
final class HeavyServerTarget implements FuzzTarget {
  private final Scene scene = new Scene(Scene.PROVED);
  private final World world = scene.world;
  private final Machines machines = new Machines(world);
  private final List<byte[]> seeds = new ArrayList<>();
  private final PrivateKeys service = world.service().keys();
  private final MacKey ingestKey;
  private final Dropouts question;
  private final Report report;

  HeavyServerTarget() {
    world.settle();
    seeds.addAll(
        scene.messages(world.topics().replies()).stream()
            .filter(KeyReceipt.FORMAT::matches)
            .toList());
    scene.trustee.crashBefore(Dropouts.FORMAT::matches);
    scene.request();
    world.runUntil(Scene.START + 2 * Scene.MINUTE);
    scene.fill(1);
    List<byte[]> outbox = scene.devices.get(0).outbox();
    seeds.add(outbox.stream().filter(Report.FORMAT::matches).findFirst().orElseThrow());
    report = Report.FORMAT.decodeTagged(seeds.get(seeds.size() - 1));
    seeds.add(service.open(Report.LABEL, context(), report.sealed()).orElseThrow());
    outbox.clear();
    scene.devices.forEach(Device::upload);
    world.settle();
    byte[] asked =
        scene.messages(world.topics().trustees()).stream()
            .filter(Dropouts.FORMAT::matches)
            .findFirst()
            .orElseThrow();
    question = Dropouts.FORMAT.decode(asked);
    scene.trustee.start();
    seeds.add(scene.trustee.host().process(List.of(asked), world.now()).get(0).value().toArray());
    ingestKey = world.ingestKey(report.stream());
  }

  @Override
  public List<byte[]> seeds() {
    return seeds;
  }

  @Override
  public boolean run(byte[] input) {
    return machines.play(
        Untrusted.decode(() -> authenticated(input))
            .orElseGet(() -> machines.toShard(report.stream(), input)));
  }

  private Logs.Message authenticated(byte[] input) {
    Secret agreed = world.service().agreement(scene.trusteeKeys());
    if (LightAnswer.FORMAT.matches(input)) {
      MacKey channel = MacKey.of(Channel.key(agreed, question.plan(), question.lightServer()));
      return machines.toCoordinator(
          question.route(),
          LightAnswer.FORMAT.encodeTagged(LightAnswer.FORMAT.decodeTagged(input), channel::hmac));
    }
    if (KeyReceipt.FORMAT.matches(input)) {
      return machines.toCoordinator(
          question.route(),
          KeyReceipt.FORMAT.encodeTagged(
              KeyReceipt.FORMAT.decodeTagged(input),
              KeyReceipt.channel(agreed, question.lightServer())::hmac));
    }
    Report sent =
        Report.FORMAT.matches(input)
            ? Report.FORMAT.decodeTagged(input)
            : new Report(
                report.stream(),
                report.epoch(),
                report.round(),
                service.publicKeys().seal(Report.LABEL, context(), input, world.random()));
    return machines.toShard(report.stream(), Report.FORMAT.encodeTagged(sent, ingestKey::hmac));
  }

  private Bytes context() {
    return Report.context(
        world.topics().deployment(), report.stream(), report.epoch(), report.round());
  }
}
