package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.controller.internal.LedgerFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.server.internal.message.ReportingDevice;
import io.zeph.server.internal.protocol.twoserver.ReportBatch;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Lineage;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.report.ReportLayout;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.wire.Format;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.TrusteeNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;

/** The base of tests with a light server, in which the test can act as a dishonest heavy server. */
abstract class TwoServerFleet extends Fleet {
  static final String SENSOR =
      """
      name: Sensor
      tick: 1m
      maxEventsPerTick: 1
      metadataAttributes:
        - {name: region, type: [string, optional]}
      streamAttributes:
        - {name: level, type: integer, min: -20, max: 300, optional: true, aggregations: [var]}
        - {name: steps, type: integer, min: 0, max: 10, optional: true, aggregations: [hist], buckets: {width: 5}}
        - {name: lit, type: boolean, optional: true}
        - {name: vast, type: integer, min: 0, max: 1000000000, optional: true, aggregations: [var]}
      streamPolicyOptions:
        - {name: proved, option: aggregate, clients: [3, 4], window: [1m, 2m], collusion: 0.1, protocol: two-server}
        - name: provedNoisy
          option: dp-aggregate
          clients: [3]
          window: [1m]
          collusion: 0.1
          protocol: two-server
          budget: {epsilon: 0.002, per: 1h}
        - {name: provedAmple, option: dp-aggregate, clients: [3], window: [1m], collusion: 0.1, protocol: two-server, budget: {epsilon: 1}}
        - name: provedCoarse
          option: aggregate
          clients: [3]
          window: [1m]
          collusion: 0.1
          protocol: two-server
          limits: {steps: {buckets: {edges: [0, 10]}}}
        - {name: aggr, option: aggregate, clients: [3], window: [1m], collusion: 0.1}
        - {name: noisy, option: dp-aggregate, clients: [3], window: [1m], collusion: 0.1, budget: {epsilon: 0.002, per: 1h}}
        - {name: open, option: public}
        - {name: priv, option: private}
      """;

  static final String LIGHT = "trustees: [light]\n";
  static final String PROVED = LIGHT + policy("{option: proved, clients: 3, window: 1m}");
  static final String PROVED_NOISY = LIGHT + policy("provedNoisy");
  static final String NOISY_TOTALS = TOTALS.replace(" q ", " q WITH (EPSILON = 0.001) ");

  final Database ledger = LedgerFiles.inMemory();
  final PartyKeyStore keyStore = new MemoryKeyStore(world.random());
  final TrusteeNode light = world.addTrustee("light", ledger, keyStore);

  TwoServerFleet() {
    super(SENSOR);
  }

  @BeforeAll
  static void needsRust() {
    assumeTrue(Reports.isAvailable());
  }

  static Window round(int minute) {
    return new Window(minute(minute), minute(minute + 1));
  }

  Stream<byte[]> sent(String topic, Format<?> format) {
    return world.logs().of(topic).stream().map(Logs.Message::value).filter(format::matches);
  }

  List<Broadcast> papers() {
    return sent(world.topics().trustees(), Broadcast.FORMAT).map(Broadcast.FORMAT::decode).toList();
  }

  /** The first that the light server was sent. */
  Plan plan() {
    return Plan.FORMAT.decode(((Broadcast.SignedPlan) papers().get(0)).plan().toArray());
  }

  List<RosterEntry> roster() {
    return ((Broadcast.RosterChunk) papers().get(1)).entries();
  }

  PublicKeys lightKeys() {
    return Trust.parseUnverified(world.trusteeCertificates().get(0)).keys();
  }

  /** Lets the devices report the first round, and keeps its question from the light server. */
  void collectReports(List<Device> devices) {
    light.crashBefore(Dropouts.FORMAT::matches);
    report(0, devices);
    light.start();
  }

  /** Shows the light server a plan as the heavy server would like it. */
  Plan show(List<RosterEntry> roster, int floor, Disclosure disclosure) {
    return show(roster, floor, disclosure, Map.of());
  }

  /** The same, with other values for any of the plan's components. */
  Plan show(List<RosterEntry> roster, int floor, Disclosure disclosure, Map<String, Object> lies) {
    Plan real = plan();
    List<Bytes> leaves = new ArrayList<>();
    for (RosterEntry entry : roster) {
      Identity owner = Trust.parseUnverified(entry.certificate());
      leaves.add(entry.leaf(owner.name(), owner.keys().id()));
    }
    Plan plan =
        new Plan(
            (String) lies.getOrDefault("deployment", real.deployment()),
            (String) lies.getOrDefault("service", real.service()),
            real.query(),
            real.route(),
            world.random().nextLong(),
            (ProtocolSetup) lies.getOrDefault("setup", real.setup()),
            disclosure,
            (Condition) lies.getOrDefault("filter", real.filter()),
            0,
            Long.MAX_VALUE,
            floor,
            (int) lies.getOrDefault("colluders", 1),
            real.deltaExponent(),
            List.of(),
            roster.size(),
            Hashes.merkleRoot(leaves),
            (PublicKeys) lies.get("recipient"),
            null,
            Plan.DEFAULT_LATE_MILLIS,
            Lineage.first(roster.size()));
    Bytes encoded = Bytes.of(Plan.FORMAT.encode(plan));
    PrivateKeys service = world.service().keys();
    tell(new Broadcast.SignedPlan(encoded, service.sign(Broadcast.SignedPlan.LABEL, encoded)));
    tell(Broadcast.RosterChunk.signed(plan.id(), 0, roster, service));
    return plan;
  }

  Plan show(List<RosterEntry> roster) {
    return show(roster, 3, plan().disclosure());
  }

  /** An entry under keys that the test holds, with the longest consent that they can give now. */
  RosterEntry signed(String stream, Registrant device, Bytes certificate, PrivateKeys keys) {
    Consent.Span span = new Consent.Span(0, Long.MAX_VALUE, world.now() + Consent.LONGEST_MILLIS);
    return signed(stream, device, certificate, keys, span);
  }

  RosterEntry signed(
      String stream, Registrant device, Bytes certificate, PrivateKeys keys, Consent.Span span) {
    Identity owner = Trust.parseUnverified(certificate);
    Bytes registration =
        Registration.context(
            world.topics().deployment(), owner.name(), owner.keys().id(), stream, device);
    List<String> attributes = device.terms().attributes();
    Bytes signed =
        new Consent(attributes, span, Bytes.EMPTY).signedBytes(registration, lightKeys().id());
    return new RosterEntry(
        stream,
        certificate,
        true,
        device,
        new Consent(attributes, span, keys.sign(Consent.LABEL, signed)),
        null);
  }

  Bytes certify(String owner, PrivateKeys keys) {
    return world
        .issuer()
        .issue(
            Role.OWNER, owner, keys.publicKeys(), Instant.EPOCH, START.plus(Duration.ofDays(30)));
  }

  /** The first roster's owners with new keys and fresh consents, and a suffix to their streams. */
  List<RosterEntry> rosterSignedAnew(String suffix) {
    PrivateKeys keys = PrivateKeys.generate(world.random());
    return roster().stream()
        .map(
            each ->
                signed(each.stream() + suffix, each.device(), certify(each.stream(), keys), keys))
        .toList();
  }

  void tell(Broadcast message) {
    light.host().process(List.of(Broadcast.FORMAT.encode(message)), world.now());
  }

  Dropouts question(Plan plan, Window round, int... dropouts) {
    BitSet members = new BitSet();
    Arrays.stream(dropouts).forEach(members::set);
    MacKey channel =
        MacKey.of(Channel.key(world.service().agreement(lightKeys()), plan.id(), lightKeys().id()));
    return Dropouts.tagged(plan.id(), plan.route(), lightKeys().id(), round, members, channel);
  }

  LightAnswer ask(Plan plan, Window round, int... dropouts) {
    List<OutgoingRecord> replies =
        light
            .host()
            .process(List.of(Dropouts.FORMAT.encode(question(plan, round, dropouts))), world.now());
    assertThat(replies).hasSize(1);
    return LightAnswer.FORMAT.decodeTagged(replies.get(0).value().toArray());
  }

  /**
   * What the heavy server decodes from some devices' first reports and an answer: the plan's first
   * row.
   */
  OptionalLong open(LightAnswer answer, List<Device> devices) {
    return open(answer, devices, 0);
  }

  OptionalLong open(LightAnswer answer, List<Device> devices, int minute) {
    RoundOutput output = new RoundOutput(OutputMap.resolve(plan().disclosure(), schema()).value());
    ReportBatch batch =
        new ReportBatch(
            world.service().keys(),
            world.topics().deployment(),
            round(minute),
            layoutOf(devices.get(0)).statement());
    List<Bytes> offsets = new ArrayList<>();
    for (Device device : devices) {
      KeyReceipt receipt =
          sent(world.topics().replies(), KeyReceipt.FORMAT)
              .map(KeyReceipt.FORMAT::decodeTagged)
              .filter(each -> each.stream().equals(device.id()))
              .findFirst()
              .orElseThrow();
      batch.add(
          offsets.size(),
          device.id(),
          new ReportingDevice(0, receipt.commitment(), receipt.offset()),
          reportsOf(device).get(minute).sealed());
      offsets.add(receipt.offset());
    }
    ReportBatch.Outcome outcome = batch.verify(output.rows());
    assertThat(outcome.invalid()).isEmpty();
    long reach = 1 << 26;
    return Reports.open(
        RoundOutput.nameOf(world.topics().deployment(), round(minute)),
        output.rows().get(0),
        outcome.totals().get(0),
        Reports.addScalars(offsets),
        answer.pads().get(0),
        0,
        -reach,
        reach);
  }

  List<Report> reportsOf(Device device) {
    return sent(world.topics().records(), Report.FORMAT)
        .map(Report.FORMAT::decodeTagged)
        .filter(each -> each.stream().equals(device.id()))
        .toList();
  }

  static Schema schema() {
    return SchemaParser.parse("schema", SENSOR);
  }

  static ReportLayout layoutOf(Device device) {
    return ReportLayout.of(device.credentials().reporting().terms(), schema());
  }

  /** A new device for a stream, from the start of a minute. */
  Device replace(Device old, int minute) {
    Credentials credentials =
        host.host()
            .change(
                world.now(),
                registry ->
                    registry.replaceDevice(old.id(), Instant.ofEpochMilli(minute(minute)), null));
    world.settle();
    return world.deviceFor(credentials, host);
  }
}
