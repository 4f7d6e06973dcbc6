package io.zeph.server.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.query.internal.sealed.QuerySource;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Lineage;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.wire.Words;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A service with one partition of each topic, one trustee, and four owners with a stream each. */
public abstract class TestDeployment {
  protected static final String SCHEMA_YAML =
      """
      name: Sensor
      tick: 30s
      streamAttributes: [{name: level, type: integer, min: 0, max: 100}]
      streamPolicyOptions:
        - {name: pairs, option: aggregate, clients: [3], window: [1m], collusion: 0.1}
        - {name: held, option: aggregate, clients: [3], window: [1m], collusion: 0.1, protocol: trustees}
      """;
  protected static final Schema SCHEMA = SchemaParser.parse("schema", SCHEMA_YAML);
  protected static final QuerySource QUERY =
      new QuerySource(
          "SELECT SUM(level) AS total FROM Sensor WINDOW TUMBLING (SIZE 1 MINUTE, GRACE PERIOD 5"
              + " SECONDS)",
          SCHEMA_YAML);
  protected static final Topics TOPICS = new Topics("test");
  protected static final String ROUTE = "1/group";
  protected static final long START = Instant.parse("2025-03-01T12:00:00Z").toEpochMilli();
  protected static final long END = START + 60_000;
  protected static final long GRACE = 5000;
  protected static final Window WINDOW = new Window(START, END);
  protected static final Secret INGEST_KEY = Secret.of(new byte[16]);

  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Instant EXPIRY = Instant.parse("2100-01-01T00:00:00Z");
  private static final Issuer ISSUER = Issuer.create("issuer", Instant.EPOCH, EXPIRY, RANDOM);
  private static final Trust TRUST = Trust.of(ISSUER.certificate());
  private static final PrivateKeys SERVICE_KEYS = PrivateKeys.generate(RANDOM);

  protected static final Party TRUSTEE = certify(Role.TRUSTEE, "notary");
  protected static final List<Party> OWNERS =
      IntStream.range(0, 4).mapToObj(i -> certify(Role.OWNER, "owner" + i)).toList();

  protected record Party(String name, PrivateKeys keys, Bytes certificate) {
    public Bytes id() {
      return keys.publicKeys().id();
    }

    public MacKey channel(Bytes plan) {
      return MacKey.of(Channel.key(keys.agree(SERVICE_KEYS.publicKeys()), plan, id()));
    }
  }

  protected final ServiceContext service =
      new ServiceContext(
          TOPICS,
          new Partitions(1, 1, 1),
          "service",
          SERVICE_KEYS,
          ISSUER.issue(Role.SERVICE, "service", SERVICE_KEYS.publicKeys(), Instant.EPOCH, EXPIRY),
          () -> TRUST,
          TimeLimits.DEFAULT,
          () -> List.of(TRUSTEE.certificate()),
          Setups.none());

  /** A plan of {@link #WINDOW} alone, over all four streams and with a floor of three. */
  protected Generation generation(Protocol protocol) {
    Committee committee = new Committee(List.of(TRUSTEE.certificate()), OWNERS.size(), List.of());
    ProtocolSetup setup =
        switch (protocol) {
          case PAIRWISE -> ProtocolSetup.PAIRWISE;
          case TRUSTEES -> new ProtocolSetup.Trustees(committee);
          case TWO_SERVER -> new ProtocolSetup.TwoServer(committee, SCHEMA_YAML);
          case PROVED -> throw new IllegalArgumentException("this deployment has no function");
        };
    Plan plan =
        new Plan(
            "test",
            "service",
            "q",
            ROUTE,
            1,
            setup,
            service.queries().bind(QUERY).disclosure(),
            Condition.ALWAYS,
            START,
            END,
            3,
            1,
            Plan.DEFAULT_DELTA_EXPONENT,
            List.of(),
            OWNERS.size(),
            Bytes.EMPTY,
            null,
            null,
            Plan.DEFAULT_LATE_MILLIS,
            Lineage.first(OWNERS.size()));
    return new Generation(plan.id(), plan, QUERY, Map.of(), Withheld.POPULATION_BELOW_MINIMUM);
  }

  protected static List<PlanMember> members() {
    List<PlanMember> members = new ArrayList<>();
    for (Party owner : OWNERS) {
      int index = members.size();
      members.add(
          new PlanMember(
              index,
              "s" + index,
              owner.name(),
              owner.id(),
              owner.keys().publicKeys(),
              true,
              null,
              true,
              0));
    }
    return members;
  }

  protected static List<RosterEntry> entries() {
    return members().stream()
        .map(
            member ->
                new RosterEntry(member.stream(), OWNERS.get(member.index()).certificate(), true))
        .toList();
  }

  /** The annotation of an owner's stream, whose policy takes an option of the schema. */
  protected static SignedAnnotation annotation(int owner, String option) {
    String stream = "s" + owner;
    String yaml = "trustees: [notary]\nprivacyPolicy: {level: %s}".formatted(option);
    Bytes sealedKey =
        SERVICE_KEYS
            .publicKeys()
            .seal(
                Annotation.INGEST_KEY_LABEL,
                Annotation.ingestKeyContext("test", stream, 0),
                INGEST_KEY.expose(),
                RANDOM);
    List<Annotation.Slot> slots =
        SCHEMA.columns().stream()
            .map(column -> new Annotation.Slot(column.id(), column.width()))
            .toList();
    Annotation annotation =
        new Annotation(
            "test",
            stream,
            1,
            OWNERS.get(owner).certificate(),
            "Sensor",
            SCHEMA.tickMillis(),
            2880,
            Map.of(),
            PolicyParser.parse("policy", yaml, SCHEMA).policy(),
            0,
            List.of(new Annotation.Epoch(0, 0, slots, List.of(), false, sealedKey, null)));
    Bytes body = Bytes.of(Annotation.FORMAT.encode(annotation));
    return new SignedAnnotation(body, OWNERS.get(owner).keys().sign(SignedAnnotation.LABEL, body));
  }

  protected static Bytes setOf(int... members) {
    BitSet set = new BitSet();
    IntStream.of(members).forEach(set::set);
    return Bytes.of(set.toByteArray());
  }

  protected static Words words(long... values) {
    return Words.wrap(values);
  }

  protected Map<String, Long> counted(ServerCounters.Event event) {
    return service.counters().byReason(event);
  }

  private static Party certify(Role role, String name) {
    PrivateKeys keys = PrivateKeys.generate(RANDOM);
    return new Party(
        name, keys, ISSUER.issue(role, name, keys.publicKeys(), Instant.EPOCH, EXPIRY));
  }
}
