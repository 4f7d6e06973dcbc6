package io.zeph.tests.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.producer.Transport;
import io.zeph.producer.ZephProducer;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Clients without any of Zeph's code, on a real broker. Every record reaches Kafka through
 * librdkafka, so each right total also shows that it chose the partition that Java would.
 */
@EnabledIfSystemProperty(
    named = "interop.python",
    matches = ".+",
    disabledReason = "needs -Pinterop")
class ForeignClientsTest {
  private static final Path EXAMPLES = Path.of("../examples");
  private static final Instant START = Instant.parse("2024-03-01T00:00:00Z");
  private static final int HOMES = 12;
  private static final int HOURS = 4;
  private static final String POLICY =
      "privacyPolicy: {kwh: {option: aggr, clients: 10, window: 1h}}";
  private static final String SELECT =
      " AS SELECT SUM(kwh) AS total, AVG(kwh), HISTOGRAM(kwh) AS shape FROM SmartMeter WINDOW"
          + " TUMBLING (SIZE 1 HOUR)";

  /** Home i reads 0.101 i, and buckets are 0.25 wide. */
  private static final List<Long> SHAPE =
      LongStream.concat(LongStream.of(2, 2, 3, 2, 3), LongStream.generate(() -> 0).limit(75))
          .boxed()
          .toList();

  @TempDir static Path folder;
  private static LocalDeployment deployment;
  private static String servers;

  @BeforeAll
  static void release() throws Exception {
    deployment =
        LocalDeployment.start(DeploymentFolder.create(folder.resolve("zeph"), "stats", null));
    servers = deployment.kafka().get("bootstrap.servers").toString();
    deployment.registerSchema(
        "schema", Files.readString(EXAMPLES.resolve("smart-meter/schema.yaml")));
    List<String> records = new CopyOnWriteArrayList<>();
    Map<String, String> credentials = enrol();
    for (int home = 1; home <= HOMES; home++) {
      produce(home, credentials.get(stream(home)), records);
    }
    python(
        String.join("\n", records), "forward_records.py", servers, deployment.topics().records());
    deployment.await(
        "the records",
        records.size(),
        () -> deployment.count("records_accepted") + deployment.count("records_rejected"));
    assertThat(deployment.count("records_rejected")).isZero();

    deployment
        .analyst()
        .backfill("InJson", "sql", "CREATE STREAM InJson" + SELECT, hour(0), hour(2));
    deployment
        .analyst()
        .backfill(
            "InAvro",
            "sql",
            "CREATE STREAM InAvro WITH (VALUE_FORMAT = 'AVRO')" + SELECT,
            hour(2),
            hour(4));
    await()
        .atMost(Duration.ofMinutes(2))
        .until(
            () ->
                !deployment.analyst().isRunning("InJson")
                    && !deployment.analyst().isRunning("InAvro"));
    await()
        .atMost(Duration.ofMinutes(2))
        .until(
            () ->
                kcat("zeph.results", ".").length + kcat("zeph.results.InAvro", ".").length
                    == HOURS);
  }

  @AfterAll
  static void stop() {
    deployment.close();
  }

  @Test
  void kcat_jsonRows_printsThem() throws Exception {
    assertThat(new String(kcat("zeph.results", "%k %s\\n"), StandardCharsets.UTF_8).lines())
        .containsExactlyInAnyOrder(
            "InJson"
                + " {\"window_start\":\"2024-03-01T00:00:00Z\",\"window_end\":\"2024-03-01T01:00:00Z\",\"status\":\"released\",\"contributors\":12,\"total\":7.878,\"AVG(kwh)\":0.6565,\"shape\":"
                + SHAPE.toString().replace(" ", "")
                + "}",
            "InJson"
                + " {\"window_start\":\"2024-03-01T01:00:00Z\",\"window_end\":\"2024-03-01T02:00:00Z\",\"status\":\"withheld\",\"reason\":\"population_below_minimum\"}");
  }

  @Test
  void kcat_avroRows_givesBytesThatAvroDecodes() throws Exception {
    GenericData model = new GenericData();
    model.addLogicalTypeConversion(new Conversions.DecimalConversion());
    model.addLogicalTypeConversion(new TimeConversions.TimestampMillisConversion());
    var decoder =
        new BinaryMessageDecoder<GenericRecord>(model, new Schema.Parser().parse(avroSchema()));

    List<GenericRecord> rows = new ArrayList<>();
    var framed = new DataInputStream(new ByteArrayInputStream(kcat("zeph.results.InAvro", "%R%s")));
    while (framed.available() > 0) {
      rows.add(decoder.decode(framed.readNBytes(framed.readInt())));
    }

    assertThat(rows)
        .extracting(
            row -> row.get("window_start"),
            row -> row.get("total"),
            row -> row.get("AVG_kwh"),
            row -> row.get("status").toString())
        .containsExactlyInAnyOrder(
            tuple(hour(2), new BigDecimal("7.878"), 0.6565, "released"),
            tuple(hour(3), null, null, "withheld"));
  }

  @Test
  void confluentKafka_jsonRows_parsesThem() throws Exception {
    assertThat(python("", "read_rows.py", servers, "zeph.results", "InJson"))
        .containsExactlyInAnyOrder(
            "{\"window_start\": \"2024-03-01T00:00:00Z\", \"window_end\": \"2024-03-01T01:00:00Z\","
                + " \"status\": \"released\", \"contributors\": 12, \"total\": \"7.878\","
                + " \"AVG(kwh)\": \"0.6565\", \"shape\": "
                + SHAPE
                + "}",
            "{\"window_start\": \"2024-03-01T01:00:00Z\", \"window_end\": \"2024-03-01T02:00:00Z\","
                + " \"status\": \"withheld\", \"reason\": \"population_below_minimum\"}");
  }

  @Test
  void fastavro_avroRows_checksFingerprintAndDecodesThem() throws Exception {
    Path schema = Files.writeString(folder.resolve("row.avsc"), avroSchema());

    assertThat(
            python(
                "",
                "read_rows.py",
                servers,
                "zeph.results.InAvro",
                "InAvro",
                "--avro-schema",
                schema.toString()))
        .containsExactlyInAnyOrder(
            "{\"window_start\": \"2024-03-01 02:00:00+00:00\", \"window_end\": \"2024-03-01"
                + " 03:00:00+00:00\", \"status\": \"released\", \"contributors\": 12, \"expected\":"
                + " null, \"reason\": null, \"retry_until\": null, \"total\": \"7.878\","
                + " \"AVG_kwh\": 0.6565, \"shape\": "
                + SHAPE
                + ", \"suppressed\": null}",
            "{\"window_start\": \"2024-03-01 03:00:00+00:00\", \"window_end\": \"2024-03-01"
                + " 04:00:00+00:00\", \"status\": \"withheld\", \"contributors\": null,"
                + " \"expected\": null, \"reason\": \"population_below_minimum\", \"retry_until\":"
                + " null, \"total\": null, \"AVG_kwh\": null, \"shape\": null, \"suppressed\":"
                + " null}");
  }

  @Test
  void librdkafka_murmur2Random_putsEachStreamWhereItsAnnotationIs() throws Exception {
    Map<String, Set<String>> partitionsByStream =
        new String(kcat(deployment.topics().records(), "%p %k\\n"), StandardCharsets.UTF_8)
            .lines()
            .map(line -> line.split(" ", 2))
            .filter(words -> !words[1].isEmpty())
            .collect(
                Collectors.groupingBy(
                    words -> words[1], Collectors.mapping(words -> words[0], Collectors.toSet())));

    assertThat(partitionsByStream.values()).hasSize(HOMES).allMatch(own -> own.size() == 1);
    assertThat(Set.copyOf(partitionsByStream.values())).hasSizeGreaterThan(1);
  }

  private static Map<String, String> enrol() {
    PolicyText policy = PolicyText.of("policy", POLICY).withBackfill();
    return deployment.enrol(
        deployment.controller(),
        IntStream.rangeClosed(1, HOMES)
            .mapToObj(
                home ->
                    Enrolment.of("owner-" + home, stream(home), "SmartMeter").withPolicy(policy))
            .toList());
  }

  /** In every other hour, too few homes read. */
  private static void produce(int home, String credentials, List<String> lines) {
    Transport collect =
        (name, stream, record) -> {
          lines.add(stream + " " + Base64.getEncoder().encodeToString(record));
          return CompletableFuture.completedFuture(null);
        };
    try (ZephProducer producer =
        ZephProducer.builder(folder.resolve("device-" + home))
            .transport(collect)
            .eventTime()
            .open(credentials)) {
      for (int hour = 0; hour < HOURS; hour += home <= 3 ? 1 : 2) {
        producer.send(hour(hour), Map.of("kwh", BigDecimal.valueOf(101L * home, 3)));
      }
      producer.advanceTo(hour(HOURS));
      producer.flush().join();
    }
  }

  private static String stream(int home) {
    return "meter-" + home;
  }

  private static Instant hour(int number) {
    return START.plus(Duration.ofHours(number));
  }

  private static String avroSchema() {
    return deployment.analyst().avroSchema("InAvro").orElseThrow();
  }

  private static byte[] kcat(String topic, String format) throws Exception {
    return run("", List.of("kcat", "-b", servers, "-C", "-t", topic, "-e", "-q", "-f", format));
  }

  private static List<String> python(String input, String script, String... arguments)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("interop.python"));
    command.add(EXAMPLES.resolve("consumers").resolve(script).toString());
    command.addAll(List.of(arguments));
    return new String(run(input, command), StandardCharsets.UTF_8).lines().toList();
  }

  private static byte[] run(String input, List<String> command) throws Exception {
    Path out = folder.resolve("stdout");
    Path err = folder.resolve("stderr");
    Process process =
        new ProcessBuilder(command)
            .redirectInput(Files.writeString(folder.resolve("stdin"), input).toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("%s ends", command).isTrue();
      assertThat(process.exitValue()).as("%s: %s", command, Files.readString(err)).isZero();
      return Files.readAllBytes(out);
    } finally {
      process.destroyForcibly();
    }
  }
}
