package io.zeph.benchmarks.two_server;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.report.DeviceKey;
import io.zeph.crypto.internal.report.ProofStatement;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Sql;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.Lineage;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.report.ReportLayout;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A service that counts the answers to 32 yes-or-no questions in each minute. */
final class Survey {
  static final int VALUES = 32;
  static final String DEPLOYMENT = "benchmark";
  static final String ROUTE = "survey";

  /** The servers' clock, a year after the first round. */
  static final long NOW = Duration.ofDays(365).toMillis();

  private static final String SERVICE = "service";
  private static final long ROUND_MILLIS = 60_000;
  private static final String SCHEMA_YAML =
      """
      name: Survey
      tick: 1m
      maxEventsPerTick: 1
      streamAttributes: [%s]
      streamPolicyOptions:
        - {name: proved, option: aggregate, clients: [5], window: [1m], protocol: two-server}
      """
          .formatted(forEachValue("{name: q%d, type: boolean}"));
  private static final String POLICY_YAML =
      "{trustees: [light], privacyPolicy: {%s}}".formatted(forEachValue("q%d: proved"));
  private static final String SQL =
      "SELECT %s FROM Survey WINDOW TUMBLING (SIZE 1 MINUTE)"
          .formatted(forEachValue("SUM(q%1$d) AS yes%1$d"));

  final SecureRandom random = new SecureRandom();
  final PrivateKeys service = PrivateKeys.generate(random);

  private final Instant expiry = Instant.ofEpochMilli(2 * NOW);
  private final Issuer issuer = Issuer.create("issuer", Instant.EPOCH, expiry, random);
  private final Schema schema = SchemaParser.parse("schema", SCHEMA_YAML);
  private final BoundQuery query = Binder.bind(Sql.parseQuery("query", SQL), List.of(schema));

  final ReportTerms terms =
      ReportTerms.of(schema, PolicyParser.parse("policy", POLICY_YAML, schema).policy(), SERVICE)
          .orElseThrow();

  /** One for each question, with the label of its one slot. */
  final List<List<Bytes>> rows = new RoundOutput(query.outputMap()).rows();

  /** What a report holds. */
  record Form(ProofStatement statement, IntFunction<long[]> slotsOfDevice) {}

  static Window round(int number) {
    return new Window(number * ROUND_MILLIS, (number + 1) * ROUND_MILLIS);
  }

  static String stream(int device) {
    return "device-" + device;
  }

  /** Just the 32 bits, as in the baseline. */
  Form bits() {
    ProofStatement.Builder statement = ProofStatement.builder();
    rows.forEach(row -> statement.requireWithin(statement.slot(row.get(0)), 1));
    return new Form(
        statement.build(),
        device ->
            IntStream.range(0, VALUES).mapToLong(question -> answer(device, question)).toArray());
  }

  /** What a device of the schema sends, with a count beside each value. */
  Form booleans() {
    ReportLayout layout = ReportLayout.of(terms, schema);
    ReadingEncoder encoder = new ReadingEncoder(schema);
    return new Form(
        layout.statement(),
        device -> {
          EncodedReading reading = encoder.newReading();
          for (int question = 0; question < VALUES; question++) {
            reading.setEncoded(question, answer(device, question));
          }
          long[] vector = new long[encoder.width()];
          encoder.add(reading, vector);
          long[] slots = new long[layout.slots()];
          layout.add(vector, slots);
          return slots;
        });
  }

  Bytes certify(Role role, String name, PublicKeys keys) {
    return issuer.issue(role, name, keys, Instant.EPOCH, expiry);
  }

  PartySettings settings(Path folder) {
    return PartySettings.of(
        new Topics(DEPLOYMENT),
        Trust.of(issuer.certificate()),
        certify(Role.SERVICE, SERVICE, service.publicKeys()),
        new FileKeyStore(folder.resolve("ledger.key")));
  }

  /** It has no roster's root, which matters only to a trustee that is sent the roster. */
  Plan plan(int devices, PublicKeys light) {
    Committee panel =
        new Committee(List.of(certify(Role.TRUSTEE, "light", light)), devices, List.of());
    int colluders = devices / 2;
    return new Plan(
        DEPLOYMENT,
        SERVICE,
        "survey",
        ROUTE,
        1,
        new ProtocolSetup.TwoServer(panel, SCHEMA_YAML),
        query.disclosure(),
        query.filter(),
        0,
        Long.MAX_VALUE,
        colluders + Demands.LEAST_HONEST,
        colluders,
        Plan.DEFAULT_DELTA_EXPONENT,
        List.of(),
        devices,
        Bytes.EMPTY,
        null,
        null,
        Plan.DEFAULT_LATE_MILLIS,
        Lineage.first(devices));
  }

  /** Encrypts, proves and seals a device's answers. */
  Bytes sealedReport(Form form, DeviceKey key, int device, Window round) {
    Bytes context = Report.context(DEPLOYMENT, stream(device), 0, round);
    Bytes proved =
        key.report(
            form.statement(),
            RoundOutput.nameOf(DEPLOYMENT, round),
            context,
            form.slotsOfDevice().apply(device));
    return service.publicKeys().seal(Report.LABEL, context, proved.toArray(), random);
  }

  /** Throws unless each row decodes to the total of these devices' answers. */
  void check(Window round, List<Bytes> totals, Bytes offsets, List<Bytes> pads, int[] devices) {
    for (int row = 0; row < VALUES; row++) {
      long expected = 0;
      for (int device : devices) {
        expected += answer(device, row);
      }
      OptionalLong found =
          Reports.open(
              RoundOutput.nameOf(DEPLOYMENT, round),
              rows.get(row),
              totals.get(row),
              offsets,
              pads.get(row),
              0,
              0,
              devices.length);
      if (!found.equals(OptionalLong.of(expected))) {
        throw new IllegalStateException(
            "row " + row + " decodes to " + found + ", not to " + expected);
      }
    }
  }

  /** The same answers as in the baseline. */
  private static long answer(int device, int question) {
    return device % (question + 2) == 0 ? 1 : 0;
  }

  private static String forEachValue(String format) {
    return IntStream.range(0, VALUES).mapToObj(format::formatted).collect(Collectors.joining(", "));
  }
}
