package io.zeph.cli.internal.daemon;

import static io.zeph.cli.internal.daemon.Polling.await;
import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.producer.ZephProducer;
import io.zeph.reader.HistoryReader;
import io.zeph.reader.HistoryTransport;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Two meters of one owner read every ten seconds for three minutes: 1, 2, 3 and so on, and 100. */
@ExtendWith(SharedTrial.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(180)
class HistoryApiTest {
  private static final Instant START = Instant.parse("2024-03-01T00:00:00Z");
  private static final String MINUTES = " FROM Logged WINDOW TUMBLING (SIZE 1 MINUTE)";
  private static final String TOTALS = "SELECT SUM(watts) AS total" + MINUTES;
  private static final String METER = "keeper-meter";

  private final Trial trial;

  HistoryApiTest(Trial trial) {
    this.trial = trial;
  }

  @BeforeAll
  void record() throws IOException {
    Path schema =
        Files.writeString(
            trial.file("logged.yaml"),
            "{name: Logged, tick: 10s, integrity: true, streamAttributes: [{name: watts, type:"
                + " integer, min: 0, max: 100}], metadataAttributes: [{name: region, type: [string,"
                + " optional]}]}");
    trial.on("controller", "admin", "controller", "register", schema).succeeded();
    trial.addOwner("keeper", "Logged");
    upload("keeper", tick -> tick + 1);
    for (String stream : List.of("annex", "doomed")) {
      owner(
              "stream",
              "enrol",
              "keeper",
              stream,
              "--schema",
              "Logged",
              "--raw",
              "watts",
              "--out",
              trial.file(stream + ".credentials"))
          .succeeded();
      upload(stream, tick -> 100);
    }
  }

  @Test
  void owner_readsVerifiedRowsAndHolesOverHttp() throws IOException {
    assertThat(own(TOTALS, 120, 240, "--stream", METER, "--format", "jsonl").succeeded().lines())
        .containsExactly(
            """
            {"window_start":"2024-03-01T00:02:00Z","window_end":"2024-03-01T00:03:00Z","status":"released","total":93,"verified":true}\
            """,
            """
            {"window_start":"2024-03-01T00:03:00Z","window_end":"2024-03-01T00:04:00Z","status":"withheld","reason":"hole",\
            "missing":[{"from":"2024-03-01T00:03:00Z","until":"2024-03-01T00:04:00Z","reason":"hole"}]}\
            """);
    assertThat(
            own(
                    TOTALS.replace("MINUTE", "HOUR"),
                    0,
                    240,
                    "--stream",
                    METER,
                    "--partial",
                    "--format",
                    "csv")
                .succeeded())
        .contains(",partial,hole,171,true,");
  }

  @Test
  void owner_addsGroupsAndFitsStreams_andReadsSingleReadings() throws IOException {
    Object[] both = {"--stream", METER, "--stream", "annex", "--format", "jsonl"};

    assertThat(values(own(TOTALS, 0, 120, both), "total")).containsExactly("621", "657");
    assertThat(values(own(TOTALS + " GROUP BY STREAM_ID", 0, 120, both), "total"))
        .containsExactly("21", "600", "57", "600");
    assertThat(
            values(
                own(TOTALS, 0, 180, "--stream", METER, "--trend", "--format", "jsonl"),
                "slope_per_day"))
        .containsExactly(36 * 1440 + ".0");
    assertThat(
            values(
                own("SELECT watts FROM Logged", 0, 20, "--stream", "annex", "--format", "jsonl"),
                "watts"))
        .containsExactly("100", "100");
  }

  @Test
  void pastWindows_haveTheMetadataOfTheirTime() throws IOException {
    owner("stream", "set-metadata", "keeper", "annex", "--metadata", "region=south").succeeded();
    Object[] both = {"--stream", METER, "--stream", "annex", "--format", "jsonl"};

    assertThat(values(own(TOTALS + " GROUP BY region", 0, 60, both), "total"))
        .containsExactly("621");
    assertThat(values(own(TOTALS + " WHERE region IS NULL", 0, 60, both), "total"))
        .containsExactly("621");
  }

  @Test
  void grantee_readsItsViewUntilItEnds_alsoStraightFromKafka() throws IOException {
    Path key = trial.file("doctor.key");
    zeph("key", "create", key).succeeded();
    Path line = zeph("key", "public", key).into(trial.file("doctor.pub"));
    grant("early", key, 0, 60).failed(2, "starts with zeph-reader-v1:");
    grant("early", line, 0, 60).succeeded();
    grant("late", line, 120, 180).failed(3, "from 2024-03-01T00:01:00Z until 2024-03-01T00:02:00Z");

    Object[] view = {"--key", key, "--view", "early", "--format", "jsonl"};
    assertThat(values(read(TOTALS, 0, 60, view), "total")).containsExactly("621");
    assertThat(values(read(TOTALS, 0, 60, view), "verified")).containsExactly("false");
    read(TOTALS, 0, 60, "--key", key, "--view", "early", "--owner", "keeper").succeeded();
    assertThat(values(read(TOTALS, 0, 60, view), "verified")).containsExactly("true");
    read(TOTALS, 0, 120, view).failed(3, "no grant opens watts");
    assertThat(values(read(TOTALS, 0, 60, "--key", key, "--list", "--format", "jsonl"), "stream"))
        .containsExactly("annex", METER);
    try (HistoryReader reader =
        HistoryReader.builder()
            .transport(HistoryTransport.kafka("zeph", trial.kafka("reader")))
            .key(Files.readString(key))
            .issuerCertificate(Files.readString(trial.file("issuer/issuer.crt")))
            .serviceCertificate(Files.readString(trial.file("service.crt")))
            .build()) {
      assertThat(
              reader
                  .open(METER)
                  .totals(List.of("watts"), START, START.plusSeconds(60))
                  .sum("watts"))
          .isEqualByComparingTo("21");
    }

    assertThat(values(owner("grant", "list", "keeper", "--format", "jsonl"), "view"))
        .containsExactly("early", "early");
    assertThat(values(owner("grant", "stop", "keeper", "early", "--format", "jsonl"), "state"))
        .containsOnly("complete");
    assertThat(values(owner("grant", "end", "keeper", "early", "--format", "jsonl"), "state"))
        .containsExactly("ended", "ended");
    read(TOTALS, 0, 60, view).failed(3, "no grant");
  }

  @Test
  void retention_needsConsent_andDeletes() throws IOException {
    Object[] doomed = {"--stream", "doomed", "--format", "jsonl"};
    owner(
            "retention",
            "delete",
            "keeper",
            "doomed",
            "--from",
            START,
            "--until",
            START.plusSeconds(60))
        .failed(2, "add --yes");
    owner(
            "retention",
            "delete",
            "keeper",
            "doomed",
            "--from",
            START,
            "--until",
            START.plusSeconds(60),
            "--yes")
        .succeeded();
    assertThat(values(own(TOTALS, 0, 120, doomed), "reason")).containsExactly("deleted", "");

    owner(
            "retention",
            "roll-up",
            "keeper",
            "doomed",
            "--from",
            START.plusSeconds(60),
            "--until",
            START.plusSeconds(120),
            "--resolution",
            "1m",
            "--yes")
        .succeeded();
    assertThat(values(own(TOTALS, 60, 90, doomed), "reason")).containsExactly("rolled_up");

    owner(
            "retention",
            "set",
            "keeper",
            "doomed",
            "--roll-up-after",
            "1d",
            "--resolution",
            "1m",
            "--yes")
        .succeeded();
    assertThat(
            values(
                owner("retention", "show", "keeper", "doomed", "--format", "jsonl"),
                "roll_up_after"))
        .containsExactly("1d");
    assertThat(values(own(TOTALS, 60, 180, doomed), "total")).containsExactly("600", "600");

    owner("retention", "delete-stream", "keeper", "doomed", "--yes").succeeded();
    assertThat(values(own(TOTALS, 60, 180, doomed), "reason"))
        .containsExactly("deleted", "deleted");
  }

  @Test
  void badInput_isRefusedByName() throws IOException {
    own(TOTALS, 60, 0, "--stream", METER).failed(2, "--until must be later");
    own(TOTALS, 0, 60, "--stream", "nothing").failed(2, "there is no stream 'nothing'");
    own("SELECT SUM(watts) AS missing" + MINUTES, 0, 60, "--stream", METER)
        .failed(2, "another name");
    own(TOTALS + " WITH (EPSILON = 1)", 0, 60, "--stream", METER).failed(2, "leave EPSILON");
    assertThatThrownBy(() -> trial.client("server", "history").send("POST", "/v1/history", "UgE="))
        .hasMessageContaining("not a sealed question");
  }

  private void upload(String name, IntFunction<Integer> watts) throws IOException {
    try (ZephProducer producer =
        ZephProducer.builder(trial.file(name + "-state"))
            .kafkaProperties(trial.kafka("producer"))
            .eventTime()
            .open(Files.readString(trial.file(name + ".credentials")))) {
      IntStream.range(0, 18)
          .forEach(
              tick ->
                  producer.send(START.plusSeconds(10L * tick), Map.of("watts", watts.apply(tick))));
      producer.advanceTo(START.plusSeconds(180));
      producer.flush().join();
    }
  }

  private Ran owner(Object... args) {
    return trial.on("controller", "keeper", args);
  }

  private Ran grant(String view, Path key, long from, long until) {
    return owner(
        "grant",
        "create",
        "keeper",
        view,
        "--to",
        key,
        "--stream",
        METER,
        "--stream",
        "annex",
        "--attribute",
        "watts",
        "--resolution",
        "1m",
        "--from",
        START.plusSeconds(from),
        "--until",
        START.plusSeconds(until));
  }

  @Test
  void publish_takesALongListToTheControllerAndReaders_underThePrintedAcls() throws Exception {
    trial.addOwner("stolen", "Logged");
    Path key = trial.file("thief.key");
    zeph("key", "create", key).succeeded();
    trial
        .on(
            "controller",
            "stolen",
            "grant",
            "create",
            "stolen",
            "loot",
            "--to",
            zeph("key", "public", key).into(trial.file("thief.pub")),
            "--stream",
            "stolen-meter",
            "--attribute",
            "watts",
            "--from",
            START)
        .succeeded();
    List<BigInteger> serials = new ArrayList<>();
    IntStream.range(0, 30_000)
        .forEach(i -> serials.add(BigInteger.ONE.shiftLeft(126).add(BigInteger.valueOf(i))));
    serials.add(
        Trust.parseUnverified(Pem.decodeCertificate(Files.readString(trial.file("stolen.crt"))))
            .serial());
    Issuer issuer =
        Issuer.fromPem(Files.readString(trial.file("issuer/issuer.key")), new SecureRandom());
    Bytes list = issuer.revocationList(serials, Instant.now(), Instant.now().plusSeconds(3600));

    zeph(
            "issuer",
            "publish",
            "--server",
            trial.url("server"),
            "--server-token-file",
            trial.file("server/history.token"),
            "--issuer",
            trial.file("issuer/issuer.crt"),
            "--service",
            trial.file("service.crt"),
            Files.writeString(trial.file("long.crl"), Pem.encodeCrl(list)))
        .succeeded();

    assertThat(list.length()).isGreaterThan(Topics.MAX_MESSAGE_BYTES);
    read(TOTALS, 0, 60, "--key", key, "--stream", "stolen-meter").failed(1, "is revoked");
    Object[] certify = {"owner", "certify", "stolen", trial.file("stolen.crt")};
    await().until(() -> trial.on("controller", "stolen", certify).code() != 0);
    trial.on("controller", "stolen", certify).failed(2, "is revoked");
  }

  private Ran own(String sql, long from, long until, Object... more) throws IOException {
    return owner(
        arguments(
            sql, from, until, Stream.concat(Stream.of("--owner", "keeper"), Stream.of(more))));
  }

  private Ran read(String sql, long from, long until, Object... more) throws IOException {
    return zeph(arguments(sql, from, until, Stream.of(more)));
  }

  private Object[] arguments(String sql, long from, long until, Stream<Object> more)
      throws IOException {
    Stream<Object> fixed =
        Stream.of(
            "history",
            "--server",
            trial.url("server"),
            "--server-token-file",
            trial.file("server/history.token"),
            "--issuer",
            trial.file("issuer/issuer.crt"),
            "--service",
            trial.file("service.crt"),
            "--query",
            Files.writeString(trial.file("history.sql"), sql),
            "--from",
            START.plusSeconds(from),
            "--until",
            START.plusSeconds(until));
    return Stream.concat(fixed, more).toArray();
  }

  private static List<String> values(Ran ran, String field) {
    return ran.succeeded()
        .lines()
        .map(line -> ApiJson.read(line, JsonNode.class).path(field).asText())
        .toList();
  }
}
