package io.zeph.tests.fuzz;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.wire.MalformedException;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.World;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * A device or a controller that holds real keys, and tags or signs whatever it likes. Its message
 * goes through the shards, coordinators and manager until every deadline has passed.
 */
final class TransformerTarget implements FuzzTarget {

  private final World world;
  private final BiFunction<Bytes, Bytes, MacKey> channels;
  private final Map<String, MacKey> ingestKeys = new HashMap<>();
  private final PrivateKeys owner;
  private final Machines machines;
  private final List<byte[]> seeds = new ArrayList<>();

  /**
   * Leaves the second window waiting for one of its records, and a pairwise first one for tokens.
   */
  TransformerTarget(String policy, String properties) {
    Scene scene = new Scene(policy).request(properties);
    world = scene.world;
    channels = scene.channels();
    owner = PrivateKeys.generate(world.random());
    machines = new Machines(world);
    scene.controller.start();
    scene.controller.crashBefore(
        message ->
            Broadcast.FORMAT.matches(message)
                && Broadcast.FORMAT.decode(message) instanceof Broadcast.Members);
    world.runUntil(Scene.START + 2 * Scene.MINUTE);
    scene.fill(1);
    seeds.addAll(scene.devices.get(0).outbox());
    scene
        .devices
        .get(0)
        .outbox()
        .removeIf(record -> !CipherRecord.FORMAT.decodeTagged(record).head().node().inner());
    scene.devices.forEach(Device::upload);
    world.settle();
    scene.controller.start();
    scene.controller.step();
    scene.messages(world.topics().replies()).stream()
        .filter(
            message ->
                ReadyBatch.FORMAT.matches(message)
                    || Token.FORMAT.matches(message)
                    || MaskedToken.FORMAT.matches(message))
        .forEach(seeds::add);
    scene.devices.forEach(device -> ingestKeys.put(device.id(), world.ingestKey(device.id())));
    seeds.add(Annotation.FORMAT.encode(newcomer(scene.annotations().get(0))));
  }

  @Override
  public List<byte[]> seeds() {
    return seeds;
  }

  @Override
  public boolean run(byte[] input) {
    return machines.play(authenticated(input));
  }

  private Annotation newcomer(Annotation like) {
    Bytes certificate =
        world
            .issuer()
            .issue(
                Role.OWNER,
                "d",
                owner.publicKeys(),
                Instant.EPOCH,
                Instant.parse("2100-01-01T00:00:00Z"));
    return new Annotation(
        like.deployment(),
        "d",
        1,
        certificate,
        like.schema(),
        like.tickMillis(),
        like.skipTicks(),
        Map.of("region", "x"),
        like.policy(),
        like.policySinceMillis(),
        like.epochs(),
        List.of(),
        Delegation.signed(
            like.deployment(),
            Trust.parseUnverified(certificate),
            owner,
            like.delegation().party()));
  }

  private Logs.Message authenticated(byte[] input) {
    try {
      if (CipherRecord.FORMAT.matches(input)) {
        CipherRecord record = CipherRecord.FORMAT.decodeTagged(input);
        MacKey key = ingestKeys.getOrDefault(record.stream(), ingestKeys.get("a"));
        return machines.toShard(
            record.stream(),
            CipherRecord.FORMAT.encodeTagged(
                record, (bytes, length) -> key.gmac(record.head().node().nonce(), bytes, length)));
      }
      if (Annotation.FORMAT.matches(input)) {
        Bytes body = Bytes.of(input);
        return machines.toShard(
            Annotation.FORMAT.decode(input).stream(),
            SignedAnnotation.FORMAT.encode(
                new SignedAnnotation(body, owner.sign(SignedAnnotation.LABEL, body))));
      }
      if (ReadyBatch.FORMAT.matches(input)) {
        ReadyBatch ready = ReadyBatch.FORMAT.decodeTagged(input);
        return toCoordinator(
            ReadyBatch.FORMAT.encodeTagged(
                ready, channels.apply(ready.plan(), ready.party())::hmac));
      }
      if (MaskedToken.FORMAT.matches(input)) {
        MaskedToken batch = MaskedToken.FORMAT.decodeTagged(input);
        MacKey key = channels.apply(batch.plan(), batch.party());
        return toCoordinator(
            MaskedToken.FORMAT.encodeTagged(
                batch, (bytes, length) -> key.gmac(batch.nonce(), bytes, length)));
      }
      Token token = Token.FORMAT.decodeTagged(input);
      MacKey key = channels.apply(token.plan(), token.party());
      return toCoordinator(
          Token.FORMAT.encodeTagged(
              token, (bytes, length) -> key.gmac(token.nonce(), bytes, length)));
    } catch (MalformedException e) {
      return input.length % 2 == 0 ? machines.toShard("a", input) : toCoordinator(input);
    }
  }

  private Logs.Message toCoordinator(byte[] value) {
    return machines.toCoordinator(world.logs().of(world.topics().replies()).get(0).key(), value);
  }
}
