package io.zeph.benchmarks.planning;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Sql;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.Planner;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.server.internal.runtime.QueryCache;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.TextFiles;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Times the planner over 100,000 annotations, each from an owner with a certificate of its own. */
public final class Main {
  private static final int STREAMS = 100_000;
  private static final int RUNS = 5;
  private static final Instant NOW = Instant.parse("2025-01-01T00:00:00Z");
  private static final Instant LATER = NOW.plus(Duration.ofDays(365));
  private static final String SELECT =
      "SELECT AVG(kwh) FROM SmartMeter WINDOW TUMBLING (SIZE 1 DAY)";
  private static final List<String> CHOICES =
      List.of(
          "{option: aggr, clients: 10, window: 30m}",
          "{option: aggr, clients: 100, window: 1h}",
          "{option: noisy, clients: 20, window: 30m}",
          "{option: billing, window: 1d}",
          "{option: priv}");

  private final SecureRandom random = new SecureRandom();
  private final Issuer issuer = Issuer.create("issuer", NOW, LATER, random);
  private final Catalog catalog = new Catalog();
  private final Schema schema;

  private Main() {
    Path file = Path.of(System.getProperty("zeph.root", "."), "examples/smart-meter/schema.yaml");
    schema = SchemaParser.parse(file.toString(), TextFiles.read(file));
  }

  public static void main(String[] arguments) {
    Main benchmark = new Main();
    System.err.println("Certifying " + STREAMS + " owners");
    List<byte[]> entries = benchmark.annotations();
    long start = System.nanoTime();
    entries.forEach(entry -> benchmark.catalog.apply(CatalogEntry.FORMAT.decode(entry)));
    System.err.printf(
        Locale.ROOT, "Loading the catalog, as after a restart: %.2f s%n", secondsSince(start));
    benchmark.time("plan-100k", SELECT);
    benchmark.time("plan-100k-grouped", SELECT + " WHERE tariff = 'Std' GROUP BY acorn");
    benchmark.time("plan-100k-noisy", SELECT + " WITH (EPSILON = 1)");
    benchmark.time("plan-100k-per-stream", SELECT + " GROUP BY STREAM_ID");
  }

  /** Reports the slowest run, which is the first: a launch does not find the code warm. */
  private void time(String name, String sql) {
    BoundQuery query = Binder.bind(Sql.parseQuery(name, sql), List.of(schema));
    Trust trust = Trust.of(issuer.certificate());
    double slowest = 0;
    int qualifying = 0;
    for (int run = 0; run < RUNS; run++) {
      long start = System.nanoTime();
      qualifying =
          new Planner(
                  catalog,
                  new QueryCache(),
                  "service",
                  trust,
                  List.of(),
                  shape -> Optional.empty(),
                  NOW.toEpochMilli(),
                  Protocols::forPlanner)
              .plan(query, 1, Period.of(query, NOW.toEpochMilli()))
              .qualifying();
      slowest = Math.max(slowest, secondsSince(start));
    }
    System.out.printf(
        Locale.ROOT,
        "{\"name\": \"%s\", \"seconds\": %.3f, \"qualifying\": %d}%n",
        name,
        slowest,
        qualifying);
  }

  private List<byte[]> annotations() {
    List<Policy> policies =
        CHOICES.stream()
            .map(
                choice ->
                    PolicyParser.parse("policy", "privacyPolicy: {kwh: " + choice + "}", schema)
                        .policy())
            .toList();
    List<Annotation.Slot> slots =
        schema.columns().stream()
            .map(column -> new Annotation.Slot(column.id(), column.width()))
            .toList();
    Annotation.Epoch epoch = new Annotation.Epoch(0, 0, slots, List.of(), false, Bytes.EMPTY, null);
    return IntStream.range(0, STREAMS)
        .parallel()
        .mapToObj(i -> entry(i, policies.get(i % policies.size()), epoch))
        .toList();
  }

  private byte[] entry(int number, Policy policy, Annotation.Epoch epoch) {
    String id = "home-" + number;
    PrivateKeys keys = PrivateKeys.generate(random);
    Annotation annotation =
        new Annotation(
            Topics.DEFAULT_DEPLOYMENT,
            id,
            1,
            issuer.issue(Role.OWNER, id, keys.publicKeys(), NOW, LATER),
            schema.name(),
            schema.tickMillis(),
            schema.skipTicks(),
            Map.of("tariff", number % 3 == 0 ? "ToU" : "Std", "acorn", "group-" + number % 101),
            policy,
            0,
            List.of(epoch));
    Bytes body = Bytes.of(Annotation.FORMAT.encode(annotation));
    return CatalogEntry.FORMAT.encode(
        new CatalogEntry.Enrolled(
            id, new SignedAnnotation(body, keys.sign(SignedAnnotation.LABEL, body))));
  }

  private static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
