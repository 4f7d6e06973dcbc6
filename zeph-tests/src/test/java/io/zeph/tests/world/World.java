package io.zeph.tests.world;

import static io.zeph.tests.world.Authority.END_OF_VALIDITY;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.controller.internal.LocalIssuance;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.journal.MemoryJournal;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Sql;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.Lineages;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.InternalChannel;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.LaunchCheck;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.LongStream;

/** A whole deployment of the real state machines, in one thread, on a clock that tests move. */
public final class World implements AutoCloseable {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  /** So many parties that each owner is one. */
  public static final int OWN_PARTIES = Integer.MAX_VALUE;

  private static final int PARTITIONS = 3;
  private static final int MOST_PASSES = 100_000;

  private final Topics topics = new Topics("test");
  private final Logs logs = new Logs(topics, PARTITIONS);
  private final MemoryJournal journal = new MemoryJournal();
  private final SecureRandom random;
  private final Issuer issuer;
  private final Bytes serviceCertificate;
  private final ServiceContext service;
  private final String schemaYaml;
  private final Schema schema;
  private final List<Task> tasks;
  private final List<PartyNode<?>> nodes = new ArrayList<>();
  private final List<Bytes> trusteeCertificates = new ArrayList<>();
  private final List<Device> devices = new ArrayList<>();
  private Trust trust;
  private long now;
  private int commands;
  private int parties = 1;

  public World(long seed, String schemaYaml, Instant start) {
    this(seed, schemaYaml, start, TimeLimits.DEFAULT);
  }

  public World(long seed, String schemaYaml, Instant start, TimeLimits timing) {
    this(seed, schemaYaml, start, timing, Authority::generate);
    submit(id -> new Command.RegisterSchema(id, schemaYaml));
  }

  /** A world in which nothing has happened: even the schema is not registered yet. */
  public World(
      long seed,
      String schemaYaml,
      Instant start,
      TimeLimits timing,
      Function<SecureRandom, Authority> identities) {
    this(seed, schemaYaml, start, timing, identities, Setups.none());
  }

  /** One whose transformer has a folder of set-ups. */
  public static World withSetups(long seed, String schemaYaml, Instant start, Setups setups) {
    World world =
        new World(seed, schemaYaml, start, TimeLimits.DEFAULT, Authority::generate, setups);
    world.submit(id -> new Command.RegisterSchema(id, schemaYaml));
    return world;
  }

  private World(
      long seed,
      String schemaYaml,
      Instant start,
      TimeLimits timing,
      Function<SecureRandom, Authority> identities,
      Setups setups) {
    this.schemaYaml = schemaYaml;
    schema = SchemaParser.parse("schema", schemaYaml);
    now = start.toEpochMilli();
    random = seeded(seed);
    Authority authority = identities.apply(random);
    issuer = authority.issuer();
    trust = Trust.of(issuer.certificate());
    PrivateKeys keys = authority.serviceKeys();
    serviceCertificate = authority.serviceCertificate();
    service =
        new ServiceContext(
            topics,
            new Partitions(PARTITIONS, PARTITIONS, PARTITIONS),
            "service",
            keys,
            serviceCertificate,
            () -> trust,
            timing,
            () -> trusteeCertificates,
            setups);
    tasks = Task.startAll(service, logs, now);
  }

  public long now() {
    return now;
  }

  public SecureRandom random() {
    return random;
  }

  public Issuer issuer() {
    return issuer;
  }

  public Bytes serviceCertificate() {
    return serviceCertificate;
  }

  public Topics topics() {
    return topics;
  }

  public int partitions() {
    return PARTITIONS;
  }

  public Logs logs() {
    return logs;
  }

  /** The topic of all ledgers' journals. */
  public MemoryJournal journal() {
    return journal;
  }

  /** Lets all that the journals hold expire, so that no backup can catch up. */
  public void loseJournal() {
    journal.drop(0, journal.end());
  }

  public ServiceContext service() {
    return service;
  }

  public List<Task> tasks() {
    return tasks;
  }

  public List<Device> devices() {
    return devices;
  }

  public SortedMap<String, Long> counted(ServerCounters.Event event) {
    return service.counters().byReason(event);
  }

  public long total(ServerCounters.Event event) {
    return counted(event).values().stream().mapToLong(Long::longValue).sum();
  }

  /** How many parties each later host deals its owners out to. */
  public void setParties(int count) {
    parties = count;
  }

  public ControllerNode addController() {
    ControllerNode node = addController(LedgerFiles.inMemory(), new MemoryKeyStore(random));
    node.host().apply(now, registry -> registry.registerSchema("schema", schemaYaml));
    return node;
  }

  /** A host that knows only what its ledger holds. */
  public ControllerNode addController(Database ledger, PartyKeyStore keys) {
    return addController(ledger, keys, Setups.none());
  }

  public ControllerNode addController(Database ledger, PartyKeyStore keys, Setups setups) {
    ControllerNode node =
        new ControllerNode(
            this,
            ledger,
            PartySettings.of(topics, trust, serviceCertificate, trusteeCertificates, keys)
                .withParties(parties)
                .withSetups(setups));
    nodes.add(node);
    return node;
  }

  /** A certified trustee that the transformer works with. */
  public TrusteeNode addTrustee(String name) {
    return addTrustee(name, LedgerFiles.inMemory(), new MemoryKeyStore(random));
  }

  public TrusteeNode addTrustee(String name, Database ledger, PartyKeyStore keys) {
    TrusteeNode node = reopenTrustee(ledger, keys);
    trusteeCertificates.add(
        issuer.issue(
            node.host().certificateRequest(name), Role.TRUSTEE, Instant.EPOCH, END_OF_VALIDITY));
    return node;
  }

  /** A trustee that knows only what its ledger holds. */
  public TrusteeNode reopenTrustee(Database ledger, PartyKeyStore keys) {
    TrusteeNode node =
        new TrusteeNode(this, ledger, PartySettings.of(topics, trust, serviceCertificate, keys));
    nodes.add(node);
    return node;
  }

  /** What the transformer is configured with, which a test may change. */
  public List<Bytes> trusteeCertificates() {
    return trusteeCertificates;
  }

  /** A stream whose owner has the same name, and allows backfill. */
  public Enrolment enrolment(String id, String policyYaml) {
    return Enrolment.of(id, id, schema.name())
        .withPolicy(PolicyText.of("policy", policyYaml).withBackfill());
  }

  /** Enrols streams, and starts their devices' chains at the current time. */
  public List<Device> enrol(ControllerNode node, List<Enrolment> enrolments) {
    List<Device> added =
        new LocalIssuance(issuer, Instant.EPOCH, END_OF_VALIDITY)
            .enrol(node.host(), enrolments, now).stream()
                .map(credentials -> deviceFor(credentials, node))
                .toList();
    node.deliverOutbox();
    return added;
  }

  public Device deviceFor(Credentials credentials, ControllerNode node) {
    Device device = new Device(this, credentials, node, now);
    devices.add(device);
    return device;
  }

  /** The key with which a stream's device can tag any record of its first epoch. */
  public MacKey ingestKey(String stream) {
    Annotation.Epoch epoch =
        logs.of(topics.records()).stream()
            .filter(
                message ->
                    message.key().equals(stream)
                        && SignedAnnotation.FORMAT.matches(message.value()))
            .map(
                message ->
                    SignedAnnotation.FORMAT.decode(message.value()).annotation().epochs().get(0))
            .findFirst()
            .orElseThrow();
    Bytes context = Annotation.ingestKeyContext(topics.deployment(), stream, epoch.number());
    return MacKey.of(
        Secret.of(
            service
                .keys()
                .open(Annotation.INGEST_KEY_LABEL, context, epoch.sealedIngestKey())
                .orElseThrow()));
  }

  /** Tells the transformer that the issuer has revoked a stream's owner. */
  public void revoke(String stream) {
    revoke(revocationOf(stream));
  }

  /** Hands the transformer a list, which reaches the others once they run. */
  public void revoke(Bytes list) {
    trust = trust.withRevocations(list);
  }

  public Bytes revocationOf(String stream) {
    BigInteger serial = catalog().stream(stream).orElseThrow().owner().serial();
    return issuer.revocationList(List.of(serial), Instant.EPOCH, END_OF_VALIDITY);
  }

  public CatalogEntry.Outcome launch(String sql) {
    Bound query = bindAny(sql);
    Period period = LaunchCheck.require(query, Period.of(query, now));
    QuerySource source = new QuerySource(query.sql(), query.schema().yaml());
    return submit(id -> new Command.Launch(id, query.name(), source, period));
  }

  /** Also a query of another's rows. */
  public Bound bindAny(String sql) {
    Catalog catalog = catalog();
    return Binder.bind(
        Sql.parseQuery("query", sql),
        catalog.schemas(),
        new Lineages(catalog, service.queries()).named());
  }

  public BoundQuery bind(String sql) {
    return Binder.bind(Sql.parseQuery("query", sql), catalog().schemas());
  }

  /** Lets everything in flight arrive, sends a command, and returns its outcome. */
  public CatalogEntry.Outcome submit(Function<String, Command> withId) {
    settle();
    String id = "command-" + commands++;
    send(withId.apply(id));
    settle();
    return logs.of(topics.catalog()).stream()
        .filter(message -> message.key().startsWith("outcome/"))
        .map(message -> (CatalogEntry.Outcome) CatalogEntry.FORMAT.decode(message.value()))
        .filter(outcome -> outcome.command().equals(id))
        .findFirst()
        .orElseThrow();
  }

  /** Sends a command, and lets nobody see it yet. */
  public void send(Command command) {
    logs.append(topics.commands(), "", new InternalChannel(service).seal(command));
  }

  /** The catalog as a reader of its topic sees it. */
  public Catalog catalog() {
    Catalog catalog = new Catalog();
    for (Logs.Message message : logs.of(topics.catalog())) {
      if (message.value() == null) {
        catalog.remove(message.key());
      } else {
        catalog.apply(CatalogEntry.FORMAT.decode(message.value()));
      }
    }
    return catalog;
  }

  /** A query's rows in the order of their writing. */
  public List<JsonNode> rows(String query) {
    List<JsonNode> rows = new ArrayList<>();
    for (Logs.Message message : logs.of(topics.results())) {
      try {
        if (message.key().equals(query)) {
          rows.add(JSON.readTree(message.value()));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return rows;
  }

  /** Runs every party until none has anything to do at the current time. */
  public void settle() {
    for (int pass = 0; pass < MOST_PASSES; pass++) {
      boolean worked = false;
      for (Task task : tasks) {
        while (task.consume(now)) {
          worked = true;
        }
        worked |= task.tick(now);
        task.commit();
      }
      for (PartyNode<?> node : nodes) {
        worked |= node.step();
      }
      if (!worked) {
        return;
      }
    }
    throw new AssertionError("the parties keep each other busy without end");
  }

  /** Moves the clock forward, stopping at every deadline on the way. */
  public void runUntil(long millis) {
    settle();
    while (now < millis) {
      now =
          LongStream.concat(
                  tasks.stream().mapToLong(Task::dueAt), nodes.stream().mapToLong(PartyNode::dueAt))
              .reduce(millis, Math::min);
      settle();
    }
  }

  /** Sets the clock without letting anybody run. */
  public void jumpTo(long millis) {
    now = millis;
  }

  /** Crashes every party that is up, and starts it again from what it had made durable. */
  public void restartAll() {
    for (Task task : tasks) {
      task.crash();
      task.start(now);
    }
    for (PartyNode<?> node : nodes) {
      if (node.isUp()) {
        node.crash();
        node.start();
      }
    }
  }

  @Override
  public void close() {
    devices.forEach(Device::close);
    nodes.forEach(PartyNode::close);
  }

  private static SecureRandom seeded(long seed) {
    try {
      // This generator alone is a function of its seed, if it gets one before its first use.
      SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
      random.setSeed(ByteBuffer.allocate(Long.BYTES).putLong(seed).array());
      return random;
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }
}
