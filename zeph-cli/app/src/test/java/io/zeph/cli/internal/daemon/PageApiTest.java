package io.zeph.cli.internal.daemon;

import static io.zeph.cli.internal.daemon.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.ApiClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** The routes that the pages draw on, with names that YAML, SQL and CSV could each misread. */
@ExtendWith(SharedTrial.class)
@Timeout(180)
class PageApiTest {
  private static final String SCHEMA =
      """
      name: Odd
      description: Odd names
      tick: 1h
      metadataAttributes:
        - {name: site, type: string}
      streamAttributes:
        - {name: "a: {b}/c", type: decimal, scale: 1, min: 0, max: 2, aggregations: [hist],
           buckets: {width: 0.5}, description: A level}
        - {name: "true", type: boolean}
      streamPolicyOptions:
        - {name: "null", option: aggregate, clients: [3, 9], window: [1h, 1d], description: Totals}
        - {name: moved, option: stream-aggregate, window: [1h], limits: {"a: {b}/c": {shift: 1.5}}}
      """;

  private static final String LEVEL = "a: {b}/c";

  private final Trial trial;

  PageApiTest(Trial trial) {
    this.trial = trial;
    for (String daemon : List.of("server", "controller")) {
      trial.client(daemon, "admin").send("POST", "/v1/schemas", Map.of("yaml", SCHEMA));
    }
  }

  @Test
  void schema_hasDescriptionsAndAmountsInTheirOwnUnits() {
    JsonNode schema = trial.client("server", "read").get("/v1/schemas/odd");

    assertThat(schema.findValuesAsText("description")).contains("Odd names", "A level", "Totals");
    assertThat(schema.at("/attributes/0/max").asText()).isEqualTo("2.0");
    assertThat(schema.at("/options/0/windows")).map(JsonNode::asText).containsExactly("1h", "1d");
    assertThat(schema.at("/options/1/attributes").findValuesAsText("shift")).containsExactly("1.5");
  }

  @Test
  void choose_changesOneAttributeAndDoesNotCarryBackfillOver() {
    ApiClient owner = addOwner("picker", "here");
    String policy = "/v1/owners/picker/streams/picker-odd/policy";
    String level = ApiClient.path(policy + "/{attribute}", LEVEL);
    String yaml =
        "{validTo: 2100-01-01, backfill: true, privacyPolicy: {'true': {option: 'null', clients:"
            + " 3}}}";
    owner.send("PUT", policy, Map.of("yaml", yaml));

    JsonNode changed = owner.send("PUT", level, Map.of("option", "null", "window", "1h"));

    assertThat(changed.get("choices"))
        .map(
            each ->
                each.get("attribute").asText()
                    + " "
                    + each.get("clients")
                    + " "
                    + each.get("window").asText())
        .containsExactly(LEVEL + " 9 1h", "true 3 1d");
    assertThat(changed.get("valid_until").asText()).isEqualTo("2100-01-01T00:00:00Z");
    assertThat(changed.get("backfill").asBoolean()).isFalse();
    assertThatThrownBy(() -> owner.send("PUT", level, Map.of("option", "null", "clients", 2)))
        .hasMessageContaining("does not offer clients 2");
    assertThatThrownBy(() -> owner.send("PUT", policy + "/absent", Map.of("option", "null")))
        .hasMessageContaining("unknown attribute");
    assertThat(owner.get(policy)).isEqualTo(changed);
    JsonNode closed = owner.send("PUT", level, Map.of("option", "private", "backfill", true));
    assertThat(closed.findValuesAsText("attribute")).containsExactly("true");
    assertThat(closed.get("backfill").asBoolean()).isTrue();
  }

  @Test
  void explain_launchesNothingWhateverFollowsTheQuery() {
    ApiClient launcher = trial.client("server", "launch");
    String select = " SELECT SUM(`true`) FROM Odd WINDOW TUMBLING (SIZE 1 DAY);";
    String create = "CREATE STREAM Smuggled AS" + select;

    JsonNode answer = launcher.send("POST", "/v1/explanations", Map.of("sql", create));

    assertThat(answer.at("/rows/0")).map(JsonNode::asText).containsExactly("name", "Smuggled");
    assertThatThrownBy(
            () -> launcher.send("POST", "/v1/explanations", Map.of("sql", select + create)))
        .hasMessageContaining("found 2 statements");
    assertThatThrownBy(() -> trial.client("server", "read").get("/v1/queries/Smuggled"))
        .hasMessage("there is no query 'Smuggled'");
  }

  @Test
  void query_hasAnOutlineACursorAndCsvWithoutFormulas() throws Exception {
    ApiClient reader = trial.client("server", "read");
    addOwner("formula", "=1+1")
        .send(
            "PUT",
            "/v1/owners/formula/streams/formula-odd/policy",
            Map.of(
                "yaml",
                "privacyPolicy: {'a: {b}/c': {option: 'null', window: 1h}}",
                "backfill",
                true));
    String sql =
        """
        CREATE STREAM `@Levels` WITH (START_TIME = '2024-01-01', END_TIME = '2024-01-01 02:00') AS
        SELECT site AS `-site`, HISTOGRAM(`a: {b}/c` BUCKETS (0, 0.5, 2)) AS shape FROM Odd
        WINDOW TUMBLING (SIZE 1 HOUR) WHERE site = '=1+1' GROUP BY site;\
        """;
    await()
        .until(
            () ->
                reader
                    .send("POST", "/v1/explanations", Map.of("sql", sql))
                    .toString()
                    .contains("floor_too_low"));
    trial.on("server", "launch", "sql", sql).succeeded();
    String query = "/v1/queries/%40levels";
    await().until(() -> reader.get(query + "/results").size() >= 2);

    assertThat(reader.get(query).get("fields").toString())
        .contains(
            "{\"name\":\"-site\",\"kind\":\"label\",\"attribute\":\"site\"",
            "\"buckets\":[\"0 to 0.5\",\"0.5 to 2\"]");
    assertThat(reader.get(query + "/populations").at("/0/labels/site").asText()).isEqualTo("=1+1");
    try (InputStream csv = reader.open("GET", query + "/results.csv?limit=1", null)) {
      assertThat(SmallFiles.read(csv, "csv").lines())
          .containsExactly(
              "window_start,window_end,status,contributors,reason,'-site,shape,suppressed,expected,retry_until",
              "2024-01-01T01:00:00Z,2024-01-01T02:00:00Z,withheld,,population_below_minimum,'=1+1,,,,");
    }
    assertThat(reader.get(query + "/results?after=0")).hasSize(2);
    assertThat(reader.get(query + "/results?after=" + cursorOf(query + "/results"))).isEmpty();
    assertThatThrownBy(() -> reader.get(query + "/results?after=x"))
        .hasMessageContaining("Zeph-Cursor");
    await().until(() -> reader.get("/v1/status").get("windows_withheld").asInt() >= 2);
  }

  private ApiClient addOwner(String name, String site) {
    trial.addOwner(name, "LiveMeter");
    ApiClient owner = trial.client("controller", name);
    owner.send(
        "POST",
        "/v1/owners/" + name + "/streams",
        Map.of("id", name + "-odd", "schema", "Odd", "metadata", Map.of("site", site)));
    return owner;
  }

  private String cursorOf(String path) throws IOException {
    URLConnection request = URI.create(trial.url("server") + path).toURL().openConnection();
    request.setRequestProperty(
        "Authorization", "Bearer " + Files.readString(trial.file("server/read.token")).strip());
    return request.getHeaderField("Zeph-Cursor");
  }
}
