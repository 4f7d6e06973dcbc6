package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** When, in true time, each record and reply reached Kafka. */
final class Arrivals {
  record Timed(Reply reply, long at) {}

  private record Device(String stream, int epoch) {}

  private record Round(Device device, Window window) {}

  final ConsentLapses lapses = new ConsentLapses();

  private final Scheduler scheduler;
  private final Oracle oracle;
  private final Wire wire;
  private final Map<Device, Long> announced = new HashMap<>();
  private final Map<Node, Long> records = new HashMap<>();
  private final Map<Round, Long> reports = new HashMap<>();
  private final Map<Wire.Slot, List<Timed>> replies = new HashMap<>();

  Arrivals(Scheduler scheduler, Oracle oracle, Wire wire) {
    this.scheduler = scheduler;
    this.oracle = oracle;
    this.wire = wire;
  }

  /** A record that comes before its device is announced is rejected, and so has not arrived. */
  void add(byte[] message) {
    long now = scheduler.now();
    if (CipherRecord.FORMAT.matches(message)) {
      CipherRecord record = CipherRecord.FORMAT.decodeTagged(message);
      if (announced.containsKey(new Device(record.stream(), record.epoch()))) {
        records.putIfAbsent(record.head().node(), now);
      }
    } else if (Report.FORMAT.matches(message)) {
      Report report = Report.FORMAT.decodeTagged(message);
      Device device = new Device(report.stream(), report.epoch());
      if (announced.containsKey(device)) {
        reports.putIfAbsent(new Round(device, report.round()), now);
      }
    } else if (SignedAnnotation.FORMAT.matches(message)) {
      Annotation annotation = SignedAnnotation.FORMAT.decode(message).annotation();
      lapses.add(annotation, now);
      annotation
          .epochs()
          .forEach(
              epoch -> announced.putIfAbsent(new Device(annotation.stream(), epoch.number()), now));
    } else {
      Reply.of(message)
          .forEach(
              reply ->
                  replies
                      .computeIfAbsent(reply.slot(), unused -> new ArrayList<>())
                      .add(new Timed(reply, now)));
    }
  }

  List<Timed> repliesTo(Wire.Slot slot) {
    return replies.getOrDefault(slot, List.of());
  }

  Stream<Reply> repliesTo(WindowRecord window) {
    return window.plans.keySet().stream()
        .flatMap(plan -> repliesTo(new Wire.Slot(plan, window.window.start())).stream())
        .map(Timed::reply);
  }

  /**
   * * When the stream became complete in a window, or never: it has no readings there, a hole, a
   * fork or two devices.
   */
  long completeAt(Oracle.Source stream, Window window, Protocol protocol) {
    int epoch = oracle.epochAt(stream, window.start());
    if (epoch != oracle.epochAt(stream, window.end() - 1)) {
      return Party.NEVER;
    }
    if (protocol == Protocol.TWO_SERVER) {
      return reports.getOrDefault(new Round(new Device(stream.name(), epoch), window), Party.NEVER);
    }
    long first = window.start() / Cast.TICK;
    long last = window.end() / Cast.TICK;
    List<CipherRecord> inside =
        wire.records(stream.name()).values().stream()
            .filter(each -> each.epoch() == epoch && each.tail().node().tick() < last)
            .filter(
                each ->
                    each.head().node().tick() >= (each.head().node().inner() ? first : first + 1))
            .toList();
    return inside.stream()
        .map(each -> each.head().node())
        .filter(node -> !node.inner() && node.tick() == last)
        .map(end -> wire.lineTo(stream.name(), end, first))
        .filter(
            line ->
                line.size() == inside.size()
                    && line.get(line.size() - 1).head().live() > line.get(0).tail().live())
        .flatMap(List::stream)
        .mapToLong(each -> records.getOrDefault(each.head().node(), Party.NEVER))
        .max()
        .orElse(Party.NEVER);
  }

  /** When the last answer to a fixed set came, or never. */
  long answeredAt(Wire.Announced set) {
    return answerers(set)
        .mapToLong(
            party ->
                repliesTo(set.slot()).stream()
                    .filter(each -> answers(each.reply(), set))
                    .filter(each -> each.reply().sender().equals(party))
                    .mapToLong(Timed::at)
                    .min()
                    .orElse(Party.NEVER))
        .max()
        .orElseThrow();
  }

  /** Whether a party has refused a fixed set, and never answered it. */
  boolean wasRefused(Wire.Announced set) {
    List<Reply> all = repliesTo(set.slot()).stream().map(Timed::reply).toList();
    return answerers(set)
        .map(party -> all.stream().filter(each -> each.sender().equals(party)).toList())
        .anyMatch(
            own ->
                own.stream()
                        .anyMatch(
                            each ->
                                each.refusal() != null
                                    && (each.member() == Reply.WHOLE_SET
                                        || set.members().containsKey(each.member())))
                    && own.stream().noneMatch(each -> answers(each, set)));
  }

  /** A party may have answered a liar's set for the same window instead. */
  private boolean answers(Reply reply, Wire.Announced set) {
    return reply.isYes() && set.equals(wire.honestSets.get(reply.setHash()));
  }

  private static Stream<Bytes> answerers(Wire.Announced set) {
    return set.plan()
        .setup()
        .thirdParties()
        .map(committee -> committee.claimedTrustees().stream().map(each -> each.keys().id()))
        .orElseGet(() -> set.parties().stream());
  }
}
