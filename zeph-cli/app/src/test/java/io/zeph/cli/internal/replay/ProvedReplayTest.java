package io.zeph.cli.internal.replay;

import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.cli.internal.broker.EmbeddedBroker;
import io.zeph.cli.internal.daemon.Ran;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.shared.internal.proved.ProofReceipt;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** The example of a proved bill, from a file of readings to a receipt that a stranger checks. */
@Timeout(240)
class ProvedReplayTest {
  private static final Path EXAMPLE = Path.of("../../examples/proved-bill");

  @TempDir Path folder;

  @BeforeAll
  static void needsTheLibrary() {
    assumeTrue(Program.isAvailable());
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "ZEPH_DATASETS", matches = ".+")
  void tenLondonHomes_getTheOraclesDailyBills_andADayWithAMissingReadingIsWithheld()
      throws IOException {
    List<String[]> all =
        Files.readAllLines(
                Path.of(System.getenv("ZEPH_DATASETS"), "london-smart-meters/readings.csv"))
            .stream()
            .skip(1)
            .map(line -> line.split(",", -1))
            .filter(row -> row[1].compareTo("2013-11-07") < 0)
            .toList();
    List<String> homes = all.stream().map(row -> row[0]).distinct().sorted().limit(10).toList();
    List<String[]> rows =
        all.stream()
            .filter(row -> homes.contains(row[0]))
            .filter(row -> !(row[0].equals(homes.get(3)) && row[1].startsWith("2013-11-05 18:30")))
            .toList();

    Map<String, String> bills = bills(replay(rows).succeeded());

    assertThat(bills)
        .isEqualTo(oracle(rows))
        .hasSize(30)
        .containsEntry(homes.get(3) + " 2013-11-05", "readings_missing");
    assertThat(bills.values()).filteredOn(bill -> bill.matches("\\d+")).hasSize(29);
  }

  @Test
  void receipts_verifyOffline_unlessChangedOrUnderAnotherIssuer() throws IOException {
    List<String[]> rows = new ArrayList<>();
    for (int slot = 0; slot < 48; slot++) {
      String time = "2024-03-01 %02d:%02d:00".formatted(slot / 2, slot % 2 * 30);
      String kwh = BigDecimal.valueOf((37 * slot * slot + 11 * slot) % 901, 3).toString();
      rows.add(new String[] {"../a", time, kwh});
      rows.add(new String[] {"b", time, slot == 47 ? "" : kwh});
    }
    rows.removeIf(row -> row[2].isEmpty());
    Path kept = folder.resolve("kept");
    Path issuer = kept.resolve("issuer.crt");

    try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("broker"), Map.of())) {
      Ran ran = replay(rows, "--receipts", kept, "--bootstrap-server", broker.bootstrapServers());
      assertThat(bills(ran.succeeded())).isEqualTo(oracle(rows));
      assertThat(ran.err()).contains("Saved 1 receipt in");

      String deployment = ran.err().replaceAll("(?s).*(zeph-replay-\\w+).*", "$1");
      assertThat(download(broker, deployment, "b").succeeded()).isEqualTo("receipts saved: 0\n");
      assertThat(download(broker, deployment, "../a").succeeded()).isEqualTo("receipts saved: 1\n");
      download(broker, "other", "b").failed(1, "has no topic other.receipts");
    }

    Path file;
    try (Stream<Path> files = Files.list(folder.resolve("fetched"))) {
      file = files.findFirst().orElseThrow();
    }
    assertThat(file).hasSameBinaryContentAs(kept.resolve(file.getFileName()));
    assertThat(verify(issuer, kept, file).succeeded())
        .contains(
            "stream: ../a\n",
            "window: 2024-03-01T00:00:00Z to 2024-03-02T00:00:00Z\n",
            "zone: UTC\n",
            "parameter ",
            "output bill: " + oracle(rows).get("../a 2024-03-01") + "\n")
        .containsPattern("function: \\w+ [0-9a-f]{64}");

    ProofReceipt real = ProofReceipt.FORMAT.decode(Files.readAllBytes(file));
    ProofReceipt lower =
        new ProofReceipt(
            real.period(),
            real.sensor(),
            real.headers(),
            real.owner(),
            List.of(real.outputs().get(0) - 1),
            real.proof(),
            real.signature(),
            real.verifiedAtMillis(),
            real.service(),
            real.countersignature());
    Ran changed =
        verify(
            issuer, kept, Files.write(folder.resolve("lower"), ProofReceipt.FORMAT.encode(lower)));
    changed.failed(2, "lower: the owner has not signed");
    assertThat(changed.out()).isEmpty();
    verify(issuer, kept, issuer).failed(2, "issuer.crt: ");
    zeph("issuer", "create", "--dir", folder.resolve("other"), "--name", "other").succeeded();
    verify(folder.resolve("other/issuer.crt"), kept, file)
        .failed(2, "the sensor's certificate is refused");
  }

  @Test
  void faultInAFunction_isNamedBeforeAnyReadingIsRead() throws IOException {
    ReplayFiles files = new ReplayFiles(folder);
    files
        .replay("--receipts", folder.resolve("kept"))
        .failed(2, "--receipts needs a query that calls");
    files.readings = "not a table";
    files.schema =
        """
        name: Meter
        tick: 30m
        maxEventsPerTick: 1
        streamAttributes: [{name: kwh, type: integer, min: 0, max: 9}]
        functions:
          - name: bill
            reads: [kwh]
            source: |
              output bill = sum(kwj)
        streamPolicyOptions: [{name: billing, option: proved, function: bill, window: [1d]}]
        """;

    files.replay().failed(2, "s.yaml:9:25: in bill:");
    files.schema = files.schema.replace(": bill,", ": avg,").replace(": bill\n", ": avg\n");
    files.replay().failed(2, "s.yaml:6:", "SQL has a function AVG");
  }

  /** The tariff in plain arithmetic, by home and day. */
  private static Map<String, String> oracle(List<String[]> rows) {
    Map<String, List<Long>> costs = new TreeMap<>();
    for (String[] row : rows) {
      long wh =
          new BigDecimal(row[2])
              .movePointRight(3)
              .setScale(0, RoundingMode.HALF_EVEN)
              .longValueExact();
      int slot = LocalTime.parse(row[1].substring(11)).toSecondOfDay() / 1800;
      int price = slot <= 13 ? 10 : slot >= 32 && slot <= 39 ? 30 : 20;
      costs
          .computeIfAbsent(row[0] + " " + row[1].substring(0, 10), unused -> new ArrayList<>())
          .add(price * wh + 15 * Math.max(0, wh - 600));
    }
    Map<String, String> bills = new TreeMap<>();
    costs.forEach(
        (day, each) ->
            bills.put(
                day,
                each.size() < 48
                    ? "readings_missing"
                    : String.valueOf(each.stream().mapToLong(cost -> cost).sum())));
    return bills;
  }

  /** Each row's proved bill, or why it has none. */
  private static Map<String, String> bills(String jsonLines) {
    return jsonLines
        .lines()
        .map(line -> RowOrder.parse(line.getBytes(StandardCharsets.UTF_8)))
        .collect(
            Collectors.toMap(
                row ->
                    row.path("home").asText()
                        + " "
                        + row.path("window_start").asText().substring(0, 10),
                row -> row.path(row.path("proved").asBoolean() ? "bill" : "reason").asText()));
  }

  private Ran replay(List<String[]> rows, Object... more) throws IOException {
    Path input =
        Files.write(
            folder.resolve("readings.csv"),
            Stream.concat(
                    Stream.of("home,time,kwh"), rows.stream().map(row -> String.join(",", row)))
                .toList());
    Stream<Object> common =
        Stream.of(
            "replay",
            "--schema",
            EXAMPLE.resolve("schema.yaml"),
            "--policy",
            EXAMPLE.resolve("policy.yaml"),
            "--query",
            EXAMPLE.resolve("daily.sql"),
            "--input",
            input,
            "--id-column",
            "home",
            "--time-column",
            "time",
            "--format",
            "jsonl");
    return zeph(Stream.concat(common, Stream.of(more)).toArray());
  }

  private Ran download(EmbeddedBroker broker, String deployment, String stream) {
    return zeph(
        "function",
        "receipts",
        "--bootstrap-server",
        broker.bootstrapServers(),
        "--deployment",
        deployment,
        "--stream",
        stream,
        "--out",
        folder.resolve("fetched"));
  }

  private static Ran verify(Path issuer, Path setups, Path receipt) {
    return zeph("function", "verify", "--issuer", issuer, "--setups", setups, receipt);
  }
}
