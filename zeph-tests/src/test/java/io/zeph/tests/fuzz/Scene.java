package io.zeph.tests.fuzz;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.server.internal.message.Command;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.TrusteeNode;
import io.zeph.tests.world.World;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Three owners of one party, whose first window waits for their controller, while the second is
 * open.
 */
final class Scene implements AutoCloseable {
  static final String SCHEMA =
      """
      name: Sensor
      tick: 30s
      maxEventsPerTick: 4
      metadataAttributes:
        - {name: region, type: [string, optional]}
      streamAttributes:
        - {name: level, type: integer, min: -9, max: 9, aggregations: [var, hist], buckets: {width: 9}}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [3], window: [1m], collusion: 0.1}
        - {name: noisy, option: dp-aggregate, clients: [3], window: [1m], budget: {epsilon: 2}}
        - {name: held, option: dp-aggregate, clients: [3], window: [1m], budget: {epsilon: 2}, protocol: trustees}
        - {name: proved, option: aggregate, clients: [3], window: [1m], collusion: 0.1, protocol: two-server}
        - {name: open, option: public}
      """;
  static final long START = Instant.parse("2025-03-01T12:00:00Z").toEpochMilli();
  static final long MINUTE = 60_000;

  static final String PAIRWISE = "privacyPolicy: {level: {option: aggr, clients: 3, window: 1m}}";
  static final String HELD = "{trustees: [notary], privacyPolicy: {level: held}}";
  static final String PROVED = "{trustees: [notary], privacyPolicy: {level: proved}}";

  final World world = new World(1, SCHEMA, Instant.ofEpochMilli(START));
  final TrusteeNode trustee = world.addTrustee("notary");
  final ControllerNode controller = world.addController();
  final List<Device> devices;

  Scene() {
    this(PAIRWISE);
  }

  Scene(String policy) {
    devices =
        world.enrol(
            controller, Stream.of("a", "b", "c").map(id -> world.enrolment(id, policy)).toList());
  }

  PublicKeys trusteeKeys() {
    return Trust.parseUnverified(world.trusteeCertificates().get(0)).keys();
  }

  /** Runs until the requests for the first window are written. The controller has read nothing. */
  Scene request() {
    return request("");
  }

  Scene request(String properties) {
    controller.crash();
    world.launch(
        "CREATE STREAM q AS SELECT SUM(level) AS total, HISTOGRAM(level) AS shape FROM Sensor"
            + " WINDOW TUMBLING (SIZE 1 MINUTE, GRACE PERIOD 5 SECONDS)"
            + properties);
    world.runUntil(START + MINUTE);
    fill(0);
    devices.forEach(Device::upload);
    world.settle();
    return this;
  }

  /** Runs until the first window has its row, and the query has ended. */
  Scene finish() {
    controller.start();
    world.settle();
    world.submit(id -> new Command.Terminate(id, "q"));
    return this;
  }

  void fill(int minute) {
    for (Device device : devices) {
      device.read(START + minute * MINUTE, Map.of("level", 3));
      device.flush().advance(START + (minute + 1) * MINUTE);
    }
  }

  List<byte[]> messages(String topic) {
    return world.logs().of(topic).stream().map(Logs.Message::value).toList();
  }

  List<Annotation> annotations() {
    return messages(world.topics().records()).stream()
        .filter(SignedAnnotation.FORMAT::matches)
        .map(bytes -> SignedAnnotation.FORMAT.decode(bytes).annotation())
        .toList();
  }

  /** The key between a party and the service, with which either can tag any lie. */
  BiFunction<Bytes, Bytes, MacKey> channels() {
    Map<Bytes, Secret> agreed = new HashMap<>();
    for (Annotation annotation : annotations()) {
      PublicKeys keys =
          Delegation.partyOf(
              Trust.parseUnverified(annotation.certificate()), annotation.delegation());
      agreed.put(keys.id(), world.service().agreement(keys));
    }
    Secret stranger = Secret.of(new byte[32]);
    return (plan, party) ->
        MacKey.of(Channel.key(agreed.getOrDefault(party, stranger), plan, party));
  }

  @Override
  public void close() {
    world.close();
  }
}
