package io.zeph.tests.simulation;

import io.zeph.controller.Enrolment;
import io.zeph.controller.internal.ControllerRuntime;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.controller.internal.trustee.TrusteeRuntime;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.mask.TrusteeKey;
import io.zeph.party.internal.journal.MemoryJournal;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerOutbox;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The keys, certificates and empty ledgers that all seeds of one thread share. */
final class Cast implements AutoCloseable {
  static final long TICK = 10_000;
  static final long SKIP_TICKS = 5;
  static final int SLOTS = 96;
  static final int PARTITIONS = 2;

  static final String SCHEMA_YAML =
      """
      name: Sensor
      tick: 10s
      idle: absent
      integrity: true
      bucketPerValue: false
      skipBorders: 50s
      maxEventsPerTick: 2
      metadataAttributes: [{name: region, type: string}]
      streamAttributes:
        - {name: slot, type: integer, min: 0, max: 96, aggregations: [hist], buckets: {width: 1}}
        - {name: level, type: integer, min: -1000, max: 1000, optional: true}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [3, 4], window: [30s, 1m], collusion: 0.1}
        - {name: noisy, option: dp-aggregate, clients: [3], window: [30s], collusion: 0.1,
           budget: {epsilon: 2000, per: 90s}}
        - {name: aggrHeld, option: aggregate, clients: [3, 4], window: [30s, 1m], collusion: 0.1, protocol: trustees}
        - {name: noisyHeld, option: dp-aggregate, clients: [3], window: [30s], collusion: 0.1, protocol: trustees, budget: {epsilon: 2000, per: 90s}}
        - {name: proved, option: aggregate, clients: [3], window: [30s], collusion: 0.1, protocol: two-server}
        - {name: own, option: stream-aggregate, window: [30s]}
        - {name: moved, option: stream-aggregate, window: [30s], limits: {level: {shift: 1000000}}}
        - {name: open, option: public}
        - {name: priv, option: private}
      """;

  static final long GRACE = 5000;

  /** Every timeout of the transformer but the one for READY. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  static final Duration READY_TIMEOUT = Duration.ofSeconds(5);
  private static final Instant END_OF_VALIDITY = Instant.parse("2200-01-01T00:00:00Z");

  /**
   * An owner. One whom the pinned issuer never certified has no host.
   *
   * @param delegation the one that its host announces, or null
   */
  record Person(
      String name, int host, Bytes certificate, PublicKeys keys, Bytes id, Delegation delegation) {
    boolean isCertified() {
      return host >= 0;
    }

    Bytes party() {
      return delegation == null ? id : delegation.party().id();
    }

    /** An owner can always act for itself too. */
    boolean isServedBy(Bytes party) {
      return id.equals(party) || party().equals(party);
    }

    /** Everybody trusts the first trustee, and some the second too. */
    List<String> trusted() {
      return host == 2 ? List.of("t0", "t1") : List.of("t0");
    }
  }

  /** A host's database, and what it holds at the start of a run. */
  record Site(Database database, LedgerImage start) {}

  /** A trustee, with the keys by which the audits see what it could do for the server. */
  record Notary(
      String name,
      Site site,
      Bytes certificate,
      PrivateKeys keys,
      Bytes id,
      Map<PublicKeys, Secret> agreed) {
    TrusteeKey key(PublicKeys party, Bytes plan) {
      return new TrusteeKey(
          agreed.computeIfAbsent(party, keys::agree), plan, party, keys.publicKeys());
    }
  }

  final Topics topics = new Topics("test");
  final Schema schema = SchemaParser.parse("schema", SCHEMA_YAML);
  ServiceContext service;
  final Bytes serviceCertificate;
  final List<Site> sites = new ArrayList<>();
  final List<Person> owners = new ArrayList<>();
  final List<Person> impostors = new ArrayList<>();
  final List<Notary> trustees = new ArrayList<>();
  final PrivateKeys recipient;
  final List<PrivateKeys> readers;
  final Issuer issuer;

  /** A party that no owner has delegated to, and that does what the liar says. */
  final PublicKeys accomplice;

  /** Has the first trustee's name and the second one's keys, from another issuer. */
  final Bytes falseTrustee;

  private final MemoryKeyStore keyStore;
  private final Trust trust;
  private final List<Bytes> trusteeCertificates = new ArrayList<>();
  private final Map<Bytes, Person> byCertificate = new HashMap<>();
  private final Map<Bytes, String> attributes = new HashMap<>();
  private final Map<Bytes, Integer> hostsByParty = new HashMap<>();
  private final Map<String, PrivateKeys> ownersKeys = new HashMap<>();

  Cast(Hosting hosting) {
    schema.columns().forEach(each -> attributes.put(each.id(), each.sources().iterator().next()));
    Dice dice = new Dice(0);
    issuer = Issuer.create("issuer", Instant.EPOCH, END_OF_VALIDITY, dice);
    trust = Trust.of(issuer.certificate());
    PrivateKeys keys = PrivateKeys.generate(dice);

    service = newService(keys);
    serviceCertificate =
        issuer.issue(Role.SERVICE, "service", keys.publicKeys(), Instant.EPOCH, END_OF_VALIDITY);
    keyStore = new MemoryKeyStore(dice);
    hosting
        .ownersByHost()
        .forEach(names -> addSite(List.of(names.split("")), hosting.partiesPerHost, dice));
    Issuer rogue = Issuer.create("issuer", Instant.EPOCH, END_OF_VALIDITY, dice);
    List.of("t0", "t1").forEach(name -> addTrustee(name, dice));
    falseTrustee =
        rogue.issue(
            Role.TRUSTEE,
            "t0",
            trustees.get(1).keys().publicKeys(),
            Instant.EPOCH,
            END_OF_VALIDITY);
    recipient = PrivateKeys.generate(dice);
    readers = Stream.generate(() -> PrivateKeys.generate(dice)).limit(3).toList();
    for (String name : List.of("x", "y", "z")) {
      PublicKeys own = PrivateKeys.generate(dice).publicKeys();
      impostors.add(
          person(rogue.issue(Role.OWNER, name, own, Instant.EPOCH, END_OF_VALIDITY), -1, null));
    }
    accomplice = PrivateKeys.generate(dice).publicKeys();
  }

  /** One that opens every ledger, and has no witness yet. */
  MemoryKeyStore newKeyStore() {
    return keyStore.copy();
  }

  PartySettings settingsWith(MemoryKeyStore keys, boolean shortRetention) {
    Duration usual = TimeLimits.DEFAULT.maxLatePeriod();
    return new PartySettings(
        topics,
        trust,
        serviceCertificate,
        trusteeCertificates,
        keys,
        Plan.DEFAULT_DELTA_EXPONENT,
        shortRetention ? PATIENCE : usual,
        shortRetention ? Duration.ofMinutes(1) : usual,
        TimeBounds.CLOCK_SKEW_MILLIS,
        1,
        Setups.none());
  }

  /** A transformer keeps the revocation lists that it has seen, so the next run needs another. */
  void renewService() {
    service = newService(service.keys());
  }

  Bytes revocationOf(Person owner) {
    BigInteger serial = Trust.parseUnverified(owner.certificate()).serial();
    return issuer.revocationList(List.of(serial), Instant.EPOCH, END_OF_VALIDITY);
  }

  Person holderOf(Bytes certificate) {
    return byCertificate.get(certificate);
  }

  /** Negative for a party that no host has. */
  int hostOf(Bytes party) {
    return hostsByParty.getOrDefault(party, -1);
  }

  /** Whether an entry's owner is certified, and acts for itself or under its true delegation. */
  boolean isValid(RosterEntry entry) {
    Person owner = holderOf(entry.certificate());
    return owner.isCertified()
        && (entry.delegation() == null || entry.delegation().equals(owner.delegation()));
  }

  /** What an owner may have signed at another time, or for another deployment. */
  Delegation signedBy(Person owner, String deployment, PublicKeys party, long from, long until) {
    Bytes signed =
        new Delegation(party, from, until, Bytes.EMPTY).signedBytes(deployment, owner.name());
    return new Delegation(
        party, from, until, ownersKeys.get(owner.name()).sign("zeph/v1/delegation", signed));
  }

  String attributeOf(Bytes column) {
    return attributes.get(column);
  }

  Disclosure disclosureOf(Shape shape) {
    return service.queries().bind(shape.source(null, Plan.DEFAULT_LATE_MILLIS, false)).disclosure();
  }

  @Override
  public void close() {
    sites.forEach(site -> site.database().close());
    trustees.forEach(trustee -> trustee.site().database().close());
  }

  private ServiceContext newService(PrivateKeys keys) {
    TimeLimits timing =
        new TimeLimits(
            READY_TIMEOUT,
            PATIENCE,
            PATIENCE,
            PATIENCE,
            PATIENCE,
            TimeLimits.DEFAULT.maxLatePeriod(),
            Duration.ofHours(1),
            null);
    Partitions partitions = new Partitions(PARTITIONS, PARTITIONS, PARTITIONS);
    return new ServiceContext(
        topics,
        partitions,
        "service",
        keys,
        serviceCertificate,
        () -> trust,
        timing,
        () -> trusteeCertificates,
        Setups.none());
  }

  private void addSite(List<String> names, int parties, Dice dice) {
    Database database = LedgerFiles.inMemory();
    PartySettings settings = settingsWith(newKeyStore(), false).withParties(parties);
    try (ControllerRuntime host =
        ControllerRuntime.open(
            database, settings, MemoryJournal.forgetful(), dice, Scheduler.START)) {
      host.apply(
          Scheduler.START,
          registry -> {
            registry.registerSchema("schema", SCHEMA_YAML);
            Map<String, Bytes> issued = new LinkedHashMap<>();
            registry
                .createOwners(names)
                .forEach(
                    (name, request) ->
                        issued.put(
                            name,
                            issuer.issue(request, Role.OWNER, Instant.EPOCH, END_OF_VALIDITY)));
            registry.installCertificates(issued);
          });
    }
    LedgerImage start = LedgerImage.of(new Ledger(database));
    start
        .tables()
        .get("owner")
        .forEach(
            row ->
                ownersKeys.put(
                    (String) row[0],
                    PartyKeyStore.keysFrom(
                        keyStore.unwrap((String) row[1], (byte[]) row[2]),
                        (String) row[1],
                        "owner")));
    // Only an annotation shows a delegation. No run has these streams.
    try (ControllerRuntime host =
        ControllerRuntime.open(
            database,
            settingsWith(newKeyStore(), false),
            new MemoryJournal(),
            dice,
            Scheduler.START)) {
      host.change(
          Scheduler.START,
          registry ->
              registry.enrol(
                  names.stream()
                      .map(
                          name ->
                              Enrolment.of(name, name, "Sensor")
                                  .withMetadata(Map.of("region", "north")))
                      .toList()));
      for (LedgerOutbox.Entry entry : host.outbox()) {
        Annotation annotation =
            SignedAnnotation.FORMAT.decode(entry.message().value().toArray()).annotation();
        owners.add(person(annotation.certificate(), sites.size(), annotation.delegation()));
      }
    }
    sites.add(new Site(database, start));
  }

  private void addTrustee(String name, Dice dice) {
    Database database = LedgerFiles.inMemory();
    long seed = dice.nextLong();
    // A new trustee's first draw is its key.
    PrivateKeys keys = PrivateKeys.generate(new Dice(seed));
    Bytes certificate;
    try (TrusteeRuntime host =
        TrusteeRuntime.open(
            database,
            settingsWith(newKeyStore(), false),
            MemoryJournal.forgetful(),
            new Dice(seed),
            Scheduler.START)) {
      certificate =
          issuer.issue(host.certificateRequest(name), Role.TRUSTEE, Instant.EPOCH, END_OF_VALIDITY);
    }
    trusteeCertificates.add(certificate);
    trustees.add(
        new Notary(
            name,
            new Site(database, LedgerImage.of(new Ledger(database))),
            certificate,
            keys,
            keys.publicKeys().id(),
            new HashMap<>()));
  }

  private Person person(Bytes certificate, int host, Delegation delegation) {
    Identity identity = Trust.parseUnverified(certificate);
    Person person =
        new Person(
            identity.name(), host, certificate, identity.keys(), identity.keys().id(), delegation);
    hostsByParty.put(person.id(), host);
    hostsByParty.put(person.party(), host);
    byCertificate.put(certificate, person);
    return person;
  }
}
