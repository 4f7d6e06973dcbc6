package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.journal.JournalLog;
import io.zeph.party.internal.journal.MemoryJournal;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.LedgerOutbox;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A host on a real ledger, with the issuer, service keys and devices around it. */
public final class Deployment implements AutoCloseable {
  public static final long HOUR = 3_600_000;
  public static final long DAY = 24 * HOUR;

  /** A midnight, at which owners enrol. */
  public static final long START = Instant.parse("2030-01-07T00:00:00Z").toEpochMilli();

  public static final String YAML =
      """
      name: Meter
      tick: 30m
      maxEventsPerTick: 1
      metadataAttributes:
        - {name: region, type: [string, optional]}
      streamAttributes:
        - name: use
          type: integer
          min: 0
          max: 100
          aggregations: [var, hist]
          buckets: {width: 50}
          pairedWith: [heat]
        - {name: heat, type: integer, min: 0, max: 100}
        - {name: huge, type: integer, min: 0, max: 1000000000000000000}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [3, 4], window: [1h, 1d], collusion: 0.1}
        - name: noisy
          option: dp-aggregate
          clients: [3]
          window: [1h]
          collusion: 0.1
          budget: {epsilon: 2, per: 1d}
        - name: once
          option: dp-aggregate
          clients: [3]
          window: [1h]
          collusion: 0.1
          budget: {epsilon: 3}
        - name: lavish
          option: dp-aggregate
          clients: [3]
          window: [1h]
          collusion: 0.1
          budget: {epsilon: 1000, per: 1d}
        - {name: held, option: aggregate, clients: [3], window: [1h], collusion: 0.1, protocol: trustees}
        - {name: own, option: stream-aggregate, window: [1h]}
        - {name: shifted, option: stream-aggregate, window: [1h], limits: {use: {shift: 1000000}}}
        - {name: shaken, option: stream-aggregate, window: [1h], limits: {use: {perturb: 1000}}}
        - {name: open, option: public}
      """;
  public static final Schema SCHEMA = SchemaParser.parse("meter.yaml", YAML);
  public static final String AGGREGATE = "{option: aggr, clients: 3, window: 1h}";
  static final PolicyText HELD =
      PolicyText.of("policy.yaml", "trustees: [council]\n" + policy("{option: held}").yaml());
  public static final Topics TOPICS = new Topics("zeph");

  public final SecureRandom random = seeded();
  public Issuer issuer = Issuer.create("issuer", at(-DAY), at(3650 * DAY), random);
  public final LocalIssuance issuance = new LocalIssuance(issuer, at(-DAY), at(3650 * DAY));
  public PrivateKeys service = PrivateKeys.generate(random);
  public PartyKeyStore keyStore = new MemoryKeyStore(random);
  public long now = START;
  JournalLog journal = new MemoryJournal();
  List<Bytes> trustees = List.of();
  Duration tokenRetention = PartySettings.DEFAULT_TOKEN_RETENTION;

  /** Lets most tests ask about any window without moving the clock. */
  long clockSkewMillis = 3650 * DAY;

  public Path directory;
  Database database;
  public ControllerRuntime host;
  final Map<String, Device> devices = new LinkedHashMap<>();
  final Map<String, Bytes> certificates = new HashMap<>();
  final List<Annotation> annotations = new ArrayList<>();

  public Deployment(Path directory) {
    this.directory = directory;
    open();
    host.apply(now, registry -> registry.registerSchema("meter.yaml", YAML));
  }

  public static Instant at(long sinceStart) {
    return Instant.ofEpochMilli(START + sinceStart);
  }

  public static Window hour(int number) {
    return new Window(START + number * HOUR, START + (number + 1) * HOUR);
  }

  /** One choice for every attribute that it names. */
  public static PolicyText policy(String choice, String... attributes) {
    StringBuilder yaml = new StringBuilder("privacyPolicy:\n");
    for (String attribute : attributes.length == 0 ? new String[] {"use"} : attributes) {
      yaml.append("  ").append(attribute).append(": ").append(choice).append('\n');
    }
    return PolicyText.of("policy.yaml", yaml.toString());
  }

  public Bytes serviceCertificate() {
    return issuer.issue(Role.SERVICE, "analytics", service.publicKeys(), at(-DAY), at(365 * DAY));
  }

  PartySettings settings() {
    return new PartySettings(
        TOPICS,
        Trust.of(issuer.certificate()),
        serviceCertificate(),
        trustees,
        keyStore,
        Plan.DEFAULT_DELTA_EXPONENT,
        tokenRetention,
        PartySettings.DEFAULT_RESERVATION_TIMEOUT,
        clockSkewMillis,
        1,
        Setups.none());
  }

  void open() {
    database = TestLedgers.open(directory);
    try {
      host = ControllerRuntime.open(database, settings(), journal, random, now);
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }

  /** Goes on with an empty ledger under another key store. */
  void startAnew(Path empty, PartyKeyStore keys) {
    directory = empty;
    keyStore = keys;
    restart();
    host.apply(now, registry -> registry.registerSchema("meter.yaml", YAML));
  }

  public void restartWith(JournalLog other) {
    journal = other;
    restart();
  }

  void restart() {
    close();
    open();
  }

  /** Enrols owners {@code prefix0..}, each with one stream of the same name. */
  public List<String> enrol(String prefix, int count, PolicyText policy) {
    return enrol(
        IntStream.range(0, count)
            .mapToObj(i -> Enrolment.of(prefix + i, prefix + i, "Meter").withPolicy(policy))
            .toList());
  }

  List<String> enrol(List<Enrolment> enrolments) {
    issuance.enrol(host, enrolments, now).forEach(this::equip);
    drainOutbox();
    return enrolments.stream().map(Enrolment::stream).toList();
  }

  void equip(Credentials credentials) {
    devices.put(credentials.stream(), new Device(credentials));
  }

  void setPolicy(String stream, PolicyText policy) {
    host.apply(now, registry -> registry.setPolicy(stream, policy));
  }

  ControllerViews reports() {
    return host.inspect(now, Function.identity());
  }

  long count(String event) {
    return host.counters().snapshot().events().get(event);
  }

  long rows(String table) {
    return TestLedgers.rows(directory, table);
  }

  public Draft plan(List<String> streams) {
    return new Draft(this, streams);
  }

  Sent send(byte[]... messages) {
    return send(List.of(messages));
  }

  Sent send(List<byte[]> messages) {
    List<OutgoingRecord> all = new ArrayList<>(host.process(messages, now));
    all.addAll(drainOutbox());
    return new Sent(all);
  }

  /** Takes note of the annotations, and returns the rest. */
  List<OutgoingRecord> drainOutbox() {
    List<OutgoingRecord> replies = new ArrayList<>();
    List<LedgerOutbox.Entry> entries = host.outbox();
    for (LedgerOutbox.Entry entry : entries) {
      if (SignedAnnotation.FORMAT.matches(entry.message().value().toArray())) {
        SignedAnnotation signed = SignedAnnotation.FORMAT.decode(entry.message().value().toArray());
        Annotation annotation = signed.annotation();
        PublicKeys keys = Trust.parseUnverified(annotation.certificate()).keys();
        assertThat(keys.verify(SignedAnnotation.LABEL, signed.body(), signed.signature())).isTrue();
        annotations.add(annotation);
        certificates.put(annotation.stream(), annotation.certificate());
      } else if (!entry.message().topic().equals(TOPICS.records())) {
        replies.add(entry.message());
      }
    }
    if (!entries.isEmpty()) {
      host.delivered(entries.get(entries.size() - 1).id());
    }
    return replies;
  }

  @Override
  public void close() {
    host.close();
    database.close();
  }

  static SecureRandom seeded() {
    try {
      SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
      random.setSeed(7);
      return random;
    } catch (java.security.NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }
}
