package io.zeph.cli.internal.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zeph.cli.internal.broker.EmbeddedBroker;
import io.zeph.cli.internal.daemon.Ran;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.controller.OwnerInfo;
import io.zeph.server.Result;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class ReplayCommandTest {
  private static EmbeddedBroker broker;

  @TempDir Path dir;
  private ReplayFiles files;

  @BeforeAll
  static void startBroker(@TempDir Path brokerDir) {
    broker = EmbeddedBroker.start(brokerDir);
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @BeforeEach
  void writeFiles() {
    files = new ReplayFiles(dir);
  }

  @Test
  void replay_embeddedBroker_givesEveryWindowAndKeepsTheDeployment() throws IOException {
    files.readings += "e,2013-11-05 21:00,many,Std\n";
    Path kept = dir.resolve("kept");

    Ran ran = files.replay("--format", "jsonl", "--skip-invalid", "--data-dir", kept);

    assertThat(ran.succeeded())
        .isEqualTo(
            """
            {"window_start":"2013-11-05T18:00:00Z","window_end":"2013-11-05T19:00:00Z","status":"released","contributors":3,"total":null,"n":3,"suppressed":["total"]}
            {"window_start":"2013-11-05T19:00:00Z","window_end":"2013-11-05T20:00:00Z","status":"withheld","reason":"population_below_minimum"}
            {"window_start":"2013-11-05T20:00:00Z","window_end":"2013-11-05T21:00:00Z","status":"withheld","reason":"population_below_minimum"}
            {"window_start":"2013-11-05T21:00:00Z","window_end":"2013-11-05T22:00:00Z","status":"released","contributors":3,"total":6.250,"n":3}
            """);
    assertThat(ran.err()).contains("r.csv:10: kwh is not a number", "skipped 1 invalid row");
    assertThat(ran.err())
        .contains(
            "has 9 rows: 3 in results, 3 in results with a suppressed value, 1 in withheld windows,"
                + " 1 without a value for the query, 1 skipped as invalid.");
    try (LocalDeployment again = LocalDeployment.start(DeploymentFolder.open(kept))) {
      assertThat(again.analyst().streamCount()).isEqualTo(4);
      assertThat(again.controller().owners())
          .extracting(OwnerInfo::controllerId)
          .hasSize(4)
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void replay_trusteesAndARecipient_startsThreeAndOpensOnlyWithTheKey() throws IOException {

    Path key = dir.resolve("recipient.key");
    Path other = dir.resolve("other.key");
    Ran.zeph("key", "create", key).succeeded();
    Ran.zeph("key", "create", other).succeeded();
    String recipient = Ran.zeph("recipient", "show", key).succeeded().strip();
    files.schema = files.schema.replace("collusion: 0.1}", "collusion: 0.1, protocol: trustees}");
    files.policy += "\nrecipient: " + recipient;
    files.replay().failed(3, "wrong_recipient");
    files.query = files.query.replace(";", " WITH (RECIPIENT = '" + recipient + "');");
    files.replay("--recipient-key", other).failed(2, "not the key");

    Path sealed =
        files
            .replay(
                "--format",
                "jsonl",
                "--bootstrap-server",
                broker.bootstrapServers(),
                "--data-dir",
                dir.resolve("kept"))
            .into(dir.resolve("rows.jsonl"));

    DeploymentFolder kept = DeploymentFolder.open(dir.resolve("kept"));
    assertThat(kept.trustees()).hasSize(3);
    assertThat(sealed).content().contains("\"status\":\"sealed\"").doesNotContain("\"total\"");
    List<String> opened = Ran.zeph("recipient", "open", key, sealed).succeeded().lines().toList();
    assertThat(opened).hasSize(4);
    assertThat(opened.get(0)).endsWith("\"total\":null,\"n\":3,\"suppressed\":[\"total\"]}");
    assertThat(opened.get(3))
        .endsWith("\"status\":\"released\",\"contributors\":3,\"total\":6.250,\"n\":3}");
    assertThat(consumeAsRecipient(kept.name() + ".results", key, 4))
        .containsExactlyInAnyOrderElementsOf(opened);
    Ran.zeph("recipient", "open", other, sealed).failed(2, "rows.jsonl:1: this key does not open");
    assertThat(Ran.zeph("recipient", "open", other, sealed, "--skip-others").succeeded().lines())
        .isEqualTo(opened.subList(1, 3));
    assertThat(
            files
                .replay(
                    "--format",
                    "jsonl",
                    "--bootstrap-server",
                    broker.bootstrapServers(),
                    "--recipient-key",
                    key)
                .succeeded()
                .lines())
        .isEqualTo(opened);
  }

  @Test
  void replay_u3GroupsOverLocalDaysInTheFuture_givesRowsInOrder() throws IOException {
    files.readings =
        files.readings.replace("2013-11-05", "2099-03-29")
            + "a,2099-03-30 00:00,1,Std\nc,2099-03-29 10:00,0,Std\n";
    files.query =
        "CREATE STREAM Daily WITH (TIME_ZONE = 'Europe/London') AS SELECT tariff, SUM(kwh) AS total"
            + " FROM Meter WINDOW TUMBLING (SIZE 1 DAY) GROUP BY tariff;";

    assertThat(onSharedBroker("--time-zone", "Europe/London"))
        .containsExactly(
            "window_start,window_end,status,contributors,reason,tariff,total,suppressed",
            "2099-03-29T00:00:00Z,2099-03-29T23:00:00Z,released,3,,Std,10.751,",
            "2099-03-29T00:00:00Z,2099-03-29T23:00:00Z,withheld,,population_below_minimum,ToU,,",
            "2099-03-29T23:00:00Z,2099-03-30T23:00:00Z,withheld,,population_below_minimum,Std,,",
            "2099-03-29T23:00:00Z,2099-03-30T23:00:00Z,withheld,,population_below_minimum,ToU,,");
  }

  @Test
  void replay_having_endsWithoutTheRowsThatItLeavesOut() throws IOException {
    files.query =
        "SELECT ROUND(SUM(m.kwh) / 3, 2) AS third, COUNT(kwh) * 2 AS n FROM Meter m WINDOW TUMBLING"
            + " (SIZE 1 HOUR) HAVING third > 1 -- of three";

    Ran ran = files.replay("--format", "csv", "--bootstrap-server", broker.bootstrapServers());

    assertThat(ran.succeeded().lines().map(line -> line.replaceFirst(".*Z,", "")))
        .containsExactly(
            "window_start,window_end,status,contributors,reason,third,n,suppressed",
            "withheld,,population_below_minimum,,,",
            "withheld,,population_below_minimum,,,",
            "released,3,,2.08,6,");
    assertThat(ran.err()).contains("3 left out by HAVING", ": 3 rows");
  }

  @Test
  void replay_noisyQuery_isWithheldOnceTheBudgetIsSpent() throws IOException {
    files.policy = files.policy.replace("aggr", "noisy");
    files.readings += "c,2013-11-05 21:00,1,Std\n";
    files.query = "CREATE STREAM Noisy WITH (EPSILON = 1) AS " + files.query;

    List<String> rows = onSharedBroker();

    assertThat(rows).hasSize(5);
    assertThat(rows.get(1)).contains("released,3,");
    assertThat(rows.get(4)).contains("withheld,,budget_exhausted");
  }

  @Test
  void replay_oneStreamsEmptyWindows_haveNoReadings_andNothingIsLate() throws IOException {
    files.policy = "privacyPolicy: {kwh: {option: open}}";
    files.readings =
        files.readings.lines().findFirst().orElseThrow()
            + "\na,2013-11-05 18:00,1,Std\nb,2013-11-05 19:00,2,Std\na,2013-11-05 20:00,3,Std\n";
    files.query =
        "SELECT STREAM_ID AS id, SUM(kwh) AS total FROM Meter WINDOW TUMBLING (SIZE 1 HOUR)"
            + " GROUP BY STREAM_ID WITH (LATE_PERIOD = '1d') EMIT CHANGES;";

    assertThat(onSharedBroker().stream().map(row -> row.split(",", 3)[2]))
        .containsExactly(
            "status,revision,contributors,reason,id,total,shifted,perturbed",
            "released,0,1,,a,1.000,,",
            "withheld,0,,no_readings,b,,,",
            "withheld,0,,no_readings,a,,,",
            "released,0,1,,b,2.000,,",
            "released,0,1,,a,3.000,,",
            "withheld,0,,no_readings,b,,,");
  }

  @Test
  void replay_singleReadings_givesThemInTimeOrder() throws IOException {
    files.policy = "privacyPolicy: {kwh: {option: open}}";
    files.query = "SELECT STREAM_ID, kwh FROM Meter WHERE tariff = 'Std';";

    assertThat(
            onSharedBroker().stream().skip(1).map(row -> row.substring(11).replaceAll(",+$", "")))
        .containsExactly(
            "18:00:00Z,b,2.000",
            "18:30:00Z,c",
            "18:40:00Z,a,0.001",
            "18:45:00Z,a,-0.500",
            "19:00:00Z,a,7.000",
            "21:00:00Z,a,1.000",
            "21:59:00Z,b,1.250");
  }

  @Test
  void replay_fewerPartiesThanOwners_shareThemAndGiveTheSameRows() throws IOException {
    List<String> alone = onSharedBroker("--data-dir", dir.resolve("alone"));
    List<String> shared = onSharedBroker("--data-dir", dir.resolve("shared"), "--parties", 2);

    assertThat(shared).hasSize(5).isEqualTo(alone);
    assertThat(delegations(dir.resolve("alone"))).isEmpty();
    assertThat(
            delegations(dir.resolve("shared")).stream()
                .collect(Collectors.groupingBy(Delegation::party, Collectors.counting()))
                .values())
        .containsExactly(2L, 2L);
  }

  /** Those in the annotations of the four homes. */
  private static List<Delegation> delegations(Path kept) {
    String topic = new Topics(DeploymentFolder.open(kept).name()).records();
    List<Delegation> found = new ArrayList<>();
    for (String home : List.of("a", "b", "c", "d")) {
      try (TopicReader records =
          TopicReader.fromStart(Map.of("bootstrap.servers", broker.bootstrapServers()), topic)) {
        byte[] first = await().until(() -> records.poll(home), some -> !some.isEmpty()).get(0);
        Optional.ofNullable(SignedAnnotation.FORMAT.decode(first).annotation().delegation())
            .ifPresent(found::add);
      }
    }
    return found;
  }

  private List<String> onSharedBroker(Object... more) throws IOException {
    Stream<Object> fixed =
        Stream.of("--format", "csv", "--bootstrap-server", broker.bootstrapServers());
    return files
        .replay(Stream.concat(fixed, Stream.of(more)).toArray())
        .succeeded()
        .lines()
        .toList();
  }

  private static List<String> consumeAsRecipient(String topic, Path key, int count) {
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers", broker.bootstrapServers(),
            "group.id", "recipient",
            "auto.offset.reset", "earliest",
            "isolation.level", "read_committed",
            "key.deserializer", "org.apache.kafka.common.serialization.StringDeserializer",
            "value.deserializer", "io.zeph.server.RecipientDeserializer",
            "zeph.recipient.key.file", key.toString());
    List<String> rows = new ArrayList<>();
    try (KafkaConsumer<String, Result> consumer = new KafkaConsumer<>(config)) {
      consumer.subscribe(List.of(topic));
      while (rows.size() < count) {
        consumer.poll(Duration.ofMillis(200)).forEach(row -> rows.add(row.value().json()));
      }
    }
    return rows;
  }
}
