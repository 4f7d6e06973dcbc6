package io.zeph.cli.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.server.QueryOutline;
import io.zeph.server.QueryOutline.Field;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LatestRowsTest {
  private static final Field REGION = new Field("g", "label", "region", List.of());

  @Test
  void laterRow_takesThePlaceOfItsWindowAndGroup() {
    assertThat(
            latest(
                "population",
                List.of(REGION, new Field("revision", "fixed", null, List.of())),
                "1 'a' withheld 0",
                "1 null released 0",
                "1 'null' released 0",
                "2 'a' released 0",
                "1 'a' released 2",
                "1 'a' released 1"))
        .containsExactly(
            "1 'a' released 2", "1 null released 0", "1 'null' released 0", "2 'a' released 0");
  }

  @Test
  void withheldRow_replacesOnlyAWithheldOne_whateverAValueNamedRevisionSays() {
    assertThat(
            latest(
                "stream",
                List.of(
                    new Field("g", "label", "STREAM_ID", List.of()),
                    new Field("revision", "value", null, List.of())),
                "1 'a' sealed 0",
                "1 'b' withheld 9",
                "1 'a' withheld 0",
                "1 'b' withheld 0"))
        .containsExactly("1 'a' sealed 0", "1 'b' withheld 0");
  }

  @Test
  void readings_andStreamsWithoutTheirId_areAllKept() {
    String[] rows = {"1 'a' withheld 0", "1 'a' sealed 0", "1 'a' sealed 0"};

    assertThat(latest("events", List.of(REGION), rows)).containsExactly(rows);
    assertThat(latest("stream", List.of(REGION), rows)).containsExactly(rows);
  }

  /** A row is its window, group, status and revision. */
  private static List<String> latest(String scope, List<Field> fields, String... rows) {
    QueryOutline query =
        new QueryOutline(
            "q",
            "running",
            "s",
            "",
            "t",
            scope,
            List.of(),
            Duration.ZERO,
            Instant.EPOCH,
            BigDecimal.ZERO,
            fields);
    return LatestRows.of(query, Stream.of(rows).map(LatestRowsTest::parse).toList()).stream()
        .map(row -> row.get("text").asText())
        .toList();
  }

  private static JsonNode parse(String row) {
    String json =
        "{'window_start':%s,'g':%s,'status':'%s','revision':%s,'text':'@'}"
            .formatted((Object[]) row.split(" ", -1));
    return ApiJson.read(json.replace('\'', '"').replace("@", row), JsonNode.class);
  }
}
