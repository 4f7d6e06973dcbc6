package io.zeph.tests.history;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.internal.Registry;
import io.zeph.crypto.internal.Bytes;
import io.zeph.reader.Missing;
import io.zeph.reader.StreamHistory;
import io.zeph.reader.Totals;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Reader;
import io.zeph.tests.world.World;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;

/** The base of tests in which one owner's watch reads once a second, and somebody reads it back. */
abstract class Archive {
  static final String SCHEMA =
      """
      name: Watch
      tick: 1s
      idle: absent
      skipBorders: 4h
      integrity: true
      maxEventsPerTick: 4
      streamAttributes:
        - {name: level, type: integer, min: -1000000, max: 1000000, optional: true, aggregations: [var]}
        - {name: steps, type: integer, min: 0, max: 10, optional: true, aggregations: [hist], buckets: {width: 5}}
        - {name: huge, type: integer, min: -1000000000000000000, max: 1000000000000000000, optional: true}
      """;

  static final Instant START = Instant.parse("2025-03-01T00:00:00Z");
  static final Duration MINUTE = Duration.ofMinutes(1);
  static final Duration HOUR = Duration.ofHours(1);
  static final List<String> LEVEL = List.of("level");
  static final String OWNER = "ada";
  static final String STREAM = "watch";

  final World world = new World(1, schema(), START, timing());
  final ControllerNode host = world.addController();
  final Device watch = enrol(OWNER, STREAM);
  final Reader doctor = new Reader(world);
  final Reader owner = new Reader(world);

  @AfterEach
  void closeWorld() {
    world.close();
  }

  String schema() {
    return SCHEMA;
  }

  TimeLimits timing() {
    return TimeLimits.DEFAULT;
  }

  static Instant at(long second) {
    return START.plusSeconds(second);
  }

  /** The sum of the readings of {@link #record} in these seconds, by Gauss's formula. */
  static long expected(long from, long until) {
    return (until * (until + 1) - from * (from + 1)) / 2;
  }

  static Missing missing(long from, long until, Missing.Reason reason) {
    return new Missing(at(from), at(until), reason);
  }

  Device enrol(String name, String stream) {
    Enrolment enrolment =
        Enrolment.of(name, stream, "Watch")
            .withDevice(DeviceOptions.DEFAULT.withRawAttributes(LEVEL));
    return world.enrol(host, List.of(enrolment)).get(0);
  }

  /** In second s, the level is s + 1. The records stay in the device's outbox. */
  Device record(Device device, long from, long until) {
    for (long second = from; second < until; second++) {
      device.read(at(second).toEpochMilli(), Map.of("level", second + 1, "steps", second % 11));
    }
    world.jumpTo(Math.max(world.now(), at(until).toEpochMilli()));
    return device.advance(at(until).toEpochMilli());
  }

  void upload(long from, long until) {
    record(watch, from, until).upload();
    world.settle();
  }

  void control(Consumer<Registry> change) {
    host.host().apply(world.now(), change);
    world.settle();
  }

  String pass(String stream, Reader reader) {
    return host.host()
        .change(world.now(), registry -> registry.grants().pass(stream, reader.publicKey()));
  }

  StreamHistory own() {
    return owner.library().openWithPass(pass(STREAM, owner));
  }

  StreamHistory granted() {
    return doctor.library().open(STREAM, OWNER);
  }

  Totals level(long from, long until) {
    return own().totals(LEVEL, at(from), at(until));
  }

  static List<Long> sums(StreamHistory history, long from, long until, Duration window) {
    return history
        .totals(LEVEL, at(from), at(until), window)
        .map(each -> each.sum("level").longValueExact())
        .toList();
  }

  GrantRequest request(String view, long from, Long until, Duration resolution) {
    GrantRequest open =
        GrantRequest.of(OWNER, view, doctor.publicKey(), List.of(STREAM), LEVEL, at(from));
    GrantRequest bounded = until == null ? open : open.withUntil(at(until));
    return resolution == null ? bounded : bounded.withResolution(resolution);
  }

  void grant(GrantRequest request) {
    control(registry -> registry.grants().grant(request, true));
    while (host.host()
        .change(
            world.now(),
            registry -> registry.grants().release(request.owner(), request.view(), world.now()))) {
      world.settle();
    }
  }

  /** Lets time pass, and the controller see that it has. */
  void waitUntil(long second) {
    world.runUntil(at(second).toEpochMilli());
    host.host().process(List.of(), world.now());
    world.settle();
  }

  /** The doctor's first grant on the watch, as the transformer hands it out. */
  SignedCommand signedGrant() {
    return ((ReaderAnswer.Keys) doctor.ask(STREAM, grantId(), null, new ReaderRequest.Keys()))
        .grant();
  }

  Bytes grantId() {
    return ((ReaderAnswer.GrantList)
            doctor.ask(STREAM, Bytes.EMPTY, null, new ReaderRequest.GrantList(null)))
        .grantRefs()
        .get(0)
        .grant();
  }

  /** Its keys. */
  GrantKeys grantedKeys() {
    return GrantKeys.FORMAT.decode(
        doctor.keys().open(GrantKeys.LABEL, grantId(), signedGrant().sealedKeys()).orElseThrow());
  }

  void grantReadings(List<String> attributes, long from, long until) {
    grant(
        GrantRequest.of(OWNER, "raw", doctor.publicKey(), List.of(STREAM), attributes, at(from))
            .withUntil(at(until))
            .withRaw());
  }

  /** A new device takes over at a second, though the watch has sent later time already. */
  Device replaceWatch(long second) {
    world.jumpTo(at(second / 2).toEpochMilli());
    world.settle();
    Credentials next =
        host.host()
            .change(world.now(), registry -> registry.replaceDevice(STREAM, at(second), null));
    world.settle();
    return world.deviceFor(next, host);
  }

  /** What the transformer stores beside its bookkeeping, by the letter of its format. */
  List<byte[]> stored(char letter) {
    return world.tasks().stream()
        .flatMap(task -> task.records().entries().values().stream())
        .filter(value -> value[0] == letter)
        .toList();
  }

  /** The watch's first. */
  Annotation annotation() {
    return SignedAnnotation.FORMAT
        .decode(world.logs().of(world.topics().records()).get(0).value())
        .annotation();
  }

  long rejected(String reason) {
    return world.counted(ServerCounters.Event.RECORDS_REJECTED).getOrDefault(reason, 0L);
  }
}
