package io.zeph.tests.limits;

import io.zeph.cli.internal.input.InputOptions;
import io.zeph.cli.internal.input.OwnerSource;
import io.zeph.cli.internal.input.ReadingsFile;
import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Sql;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.plan.Lineage;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.wire.Words;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.World;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Offers input far past each limit, and prints how it was refused. It runs under a small heap. */
public final class Excesses {
  private static final String SCHEMA =
      """
      name: Sensor
      tick: 10s
      metadataAttributes:
        - {name: age, type: [integer, optional]}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [3], window: [1m]}
      streamAttributes:
        - {name: level, type: integer, min: 0, max: 1000000000}
      """;
  private static final String QUERY =
      "SELECT SUM(level) FROM Sensor WINDOW TUMBLING (SIZE 1 MINUTE) WHERE ";
  private static final String POLICY =
      "privacyPolicy: {level: {option: aggr, clients: 3, window: 1m}}";

  private Excesses() {}

  /** Takes a scratch folder. */
  public static void main(String[] args) throws IOException {
    messages();
    schema("buckets", histograms(1, 1));
    schema("vector", histograms(2, 100_000));
    schema("schema", histograms(1000, 100_000));
    schema("aliases", "a: &a 1\nb: [" + "*a, ".repeat(50_000) + "]");
    schema(
        "laughs",
        "a0: &a0 [x]\n"
            + IntStream.range(0, 30)
                .mapToObj(i -> "a%d: &a%1$d [%s]\n".formatted(i + 1, ("*a" + i + ", ").repeat(9)))
                .collect(Collectors.joining()));
    schema("depth", "a: " + "[".repeat(200_000));
    schema("yaml", "a: " + "x".repeat(1_000_000));
    query("script", "age = 1 OR ".repeat(100_000) + "age = 2");
    query("query", "age = 1 OR ".repeat(90_000) + "age = 2");
    query("statements", "age = 1;" + "SHOW STREAMS;".repeat(70_000));
    query("nesting", "(".repeat(900_000));
    csv(Path.of(args[0]));
  }

  private static void messages() {
    Mark mark = new Mark(new Node(1, false, new Nonce(1, 1)), 0, Bytes.utf8(""));
    List<Bytes> empties = Collections.nCopies(Topics.MAX_MESSAGE_BYTES - 100, Bytes.utf8(""));
    CipherRecord swelling =
        new CipherRecord("a", 0, 0, mark, mark, null, Words.EMPTY, empties, List.of());
    record("record", new byte[Topics.MAX_MESSAGE_BYTES + 1]);
    record("length", HexFormat.of().parseHex("5201feffffff0f" + "00".repeat(16)));
    record("items", CipherRecord.FORMAT.encodeTagged(swelling, (bytes, length) -> new byte[16]));
    roster();
  }

  private static void record(String name, byte[] bytes) {
    try (World world = new World(1, SCHEMA, Instant.EPOCH)) {
      world.logs().append(world.topics().records(), "a", bytes);
      world.settle();
      System.out.println(
          name + ": " + world.counted(ServerCounters.Event.RECORDS_REJECTED).firstKey());
    }
  }

  private static void roster() {
    try (World world = new World(1, SCHEMA, Instant.EPOCH)) {
      ControllerNode node = world.addController();
      world.enrol(node, Stream.of("a", "b", "c").map(id -> world.enrolment(id, POLICY)).toList());
      world.launch("CREATE STREAM q AS " + QUERY + "age IS NULL");
      Broadcast.SignedPlan honest =
          (Broadcast.SignedPlan)
              Broadcast.FORMAT.decode(world.logs().of(world.topics().requests()).get(0).value());
      Plan plan = Plan.FORMAT.decode(honest.plan().toArray());
      Bytes huge =
          Bytes.of(
              Plan.FORMAT.encode(
                  new Plan(
                      plan.deployment(),
                      plan.service(),
                      plan.query(),
                      plan.route(),
                      plan.generation(),
                      ProtocolSetup.PAIRWISE,
                      plan.disclosure(),
                      plan.filter(),
                      plan.fromMillis(),
                      plan.untilMillis(),
                      plan.floor(),
                      plan.colluders(),
                      plan.deltaExponent(),
                      plan.distortions(),
                      Integer.MAX_VALUE,
                      plan.rosterRoot(),
                      null,
                      null,
                      plan.lateMillis(),
                      Lineage.first(Integer.MAX_VALUE))));
      Bytes signature = world.service().keys().sign(Broadcast.SignedPlan.LABEL, huge);
      node.host()
          .process(
              List.of(Broadcast.FORMAT.encode(new Broadcast.SignedPlan(huge, signature))),
              world.now());
      System.out.println(
          "roster: malformed "
              + node.host().counters().snapshot().events().get("messages_malformed"));
    }
  }

  private static String histograms(int count, int bucketWidth) {
    return SCHEMA
        + IntStream.range(0, count)
            .mapToObj(
                i ->
                    "  - {name: h%d, type: integer, min: 0, max: 1000000000, aggregations: [hist], buckets: {width: %d}}\n"
                        .formatted(i, bucketWidth))
            .collect(Collectors.joining());
  }

  private static void schema(String name, String yaml) {
    refuse(() -> SchemaParser.parse(name, yaml));
  }

  private static void query(String name, String condition) {
    refuse(
        () ->
            Binder.bind(
                Sql.parseQuery(name, QUERY + condition),
                List.of(SchemaParser.parse("schema", SCHEMA))));
  }

  /** One quote that never closes makes a cell of more than the heap. */
  private static void csv(Path scratch) throws IOException {
    Path file = scratch.resolve("csv");
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      out.write("id,time,level\n\"");
      for (int i = 0; i < 100; i++) {
        out.write("a,1460419200,1\n".repeat(50_000));
      }
    }
    refuse(
        () ->
            new ReadingsFile(
                    InputFile.of(file, StandardCharsets.UTF_8),
                    new OwnerSource("id", null, Map.of()),
                    InputOptions.parse("--time-column=time"),
                    SchemaParser.parse("schema", SCHEMA),
                    Set.of(),
                    scratch)
                .sort(new Windows(60_000, Windows.UTC), line -> {}));
  }

  private static void refuse(Runnable attempt) {
    try {
      attempt.run();
      System.out.println("accepted");
    } catch (InvalidInputException e) {
      System.out.println(e.getMessage());
    }
  }
}
