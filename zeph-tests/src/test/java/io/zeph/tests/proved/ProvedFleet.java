package io.zeph.tests.proved;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.ProofAnswer;
import io.zeph.shared.internal.proved.ProofReceipt;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.World;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** Homes with sensors, whose windows are four ticks of a minute, in two batches. */
abstract class ProvedFleet {
  static final long MINUTE = 60_000;
  static final long WINDOW = 4 * MINUTE;
  static final Instant NOON = Instant.parse("2025-03-01T12:00:00Z");
  static final long START = NOON.toEpochMilli();

  static final String SCHEMA =
      """
      name: Meter
      tick: 1m
      maxEventsPerTick: 1
      sensorBatch: 2m
      streamAttributes:
        - {name: wh, type: integer, min: 0, max: 1000}
      functions:
        - name: bill
          reads: [wh]
          parameters: {price: [10, 10, 25, 25]}
          source: |
            param price: list[4] of 0..100
            let rates = time_of_day.map(t -> price[t / 00:01 % 4])
            check wh.map(x -> if x > 900 then 1 else 0).sum() == 0
            output bill = zip(wh, rates).map((x, rate) -> x * rate).sum()
        - name: lenient
          reads: [wh]
          parameters: {price: [10, 10, 25, 25]}
          source: |
            param price: list[4] of 0..100
            let rates = time_of_day.map(t -> price[t / 00:01 % 4])
            output bill = zip(wh.or_else(500), rates).map((x, rate) -> x * rate).sum()
      streamPolicyOptions:
        - {name: billing, option: proved, function: bill, window: [4m, 8m]}
        - {name: winter, option: proved, function: bill, window: [4m], parameters: {price: [1, 2, 3, 4]}}
        - {name: flexible, option: proved, function: lenient, window: [4m], leastTicks: 2}
        - {name: eastern, option: proved, function: bill, window: [4m], timeZone: "+00:02"}
        - {name: own, option: stream-aggregate, window: [1m]}
        - {name: open, option: public}
        - {name: sharp, option: dp-aggregate, clients: [3], window: [1m], budget: {epsilon: 3000000}}
      """;

  static final String EACH_WINDOW =
      " FROM Meter WINDOW TUMBLING (SIZE 4 MINUTES, GRACE PERIOD 5 SECONDS) GROUP BY STREAM_ID";
  static final String BILLS =
      "CREATE STREAM q AS SELECT STREAM_ID AS home, bill(wh) AS bill" + EACH_WINDOW;
  static final String LENIENT = BILLS.replace("bill(wh)", "lenient(wh)");
  static final String FIRST_WINDOW =
      " WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:04')";

  final World world;
  final MemoryKeyStore keyStore;
  final ControllerNode controller;
  private final Schema schema;
  private final Map<String, byte[]> seeds = new HashMap<>();

  ProvedFleet() {
    this(SCHEMA, Setups.none(), Setups.none());
  }

  ProvedFleet(String schemaYaml, Setups ofServer, Setups ofController) {
    schema = SchemaParser.parse("schema", schemaYaml);
    world = World.withSetups(1, schemaYaml, NOON, ofServer);
    keyStore = new MemoryKeyStore(world.random());
    controller = world.addController(LedgerFiles.inMemory(), keepingSeeds(), ofController);
    controller.host().apply(world.now(), registry -> registry.registerSchema("schema", schemaYaml));
  }

  @BeforeAll
  static void needsRust() {
    assumeTrue(Program.isAvailable());
  }

  @AfterEach
  void close() {
    world.close();
  }

  /** An option as a policy chooses it, with its function's hash if it has one. */
  String choice(String option) {
    return schema.options().stream()
        .filter(each -> each.name().equals(option) && each.offer() != null)
        .map(
            each ->
                "{option: %s, window: %s, function: %s}"
                    .formatted(option, each.windows().get(0), each.approval().function().hex()))
        .findFirst()
        .orElse(option);
  }

  String policy(String... options) {
    return "privacyPolicy: {wh: %s}".formatted(Stream.of(options).map(this::choice).toList());
  }

  Device device(String home, String... options) {
    return world.enrol(controller, List.of(world.enrolment(home, policy(options)))).get(0);
  }

  TestSensor home(String home, String... options) {
    return new TestSensor(world, device(home, options).credentials());
  }

  void launch(String sql) {
    CatalogEntry.Outcome outcome = world.launch(sql);
    assertThat(outcome.verdict()).as(outcome.message()).isEqualTo(CatalogEntry.Verdict.DONE);
  }

  /** Runs until some windows and their grace periods are over. */
  void finish(int windows) {
    world.runUntil(Math.max(world.now(), START + windows * WINDOW) + MINUTE);
  }

  /** For each row of a query, its bill or else its reason. */
  List<String> outcomes(String query) {
    return world.rows(query).stream().map(ProvedFleet::outcomeOf).toList();
  }

  static String outcomeOf(JsonNode row) {
    return row.path(row.has("reason") ? "reason" : "bill").asText();
  }

  List<Logs.Message> answers() {
    return world.logs().of(world.topics().replies()).stream()
        .filter(message -> ProofAnswer.FORMAT.matches(message.value()))
        .toList();
  }

  List<ProofReceipt> receipts() {
    return world.logs().of(world.topics().receipts()).stream()
        .map(message -> ProofReceipt.FORMAT.decode(message.value()))
        .toList();
  }

  /** What the owner's controller knows. */
  PrivateKeys ownerKeys(String home) {
    return PrivateKeys.fromSeed(
        Secret.of(seeds.get(world.catalog().stream(home).orElseThrow().owner().keys().id().hex())));
  }

  private PartyKeyStore keepingSeeds() {
    return new PartyKeyStore() {
      @Override
      public byte[] wrap(String keyId, byte[] key) {
        seeds.put(keyId, key.clone());
        return keyStore.wrap(keyId, key);
      }

      @Override
      public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
        return keyStore.unwrap(keyId, wrapped);
      }

      @Override
      public Optional<Witness> witness() {
        return keyStore.witness();
      }
    };
  }

  /** The key that the transformer shares with a home's party, for one plan. */
  MacKey channel(String home, Bytes plan) {
    PublicKeys party = world.catalog().stream(home).orElseThrow().party();
    return MacKey.of(Channel.key(world.service().agreement(party), plan, party.id()));
  }
}
