package io.zeph.cli.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.http.ApiJson;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResultTableTest {
  private static final Map<String, List<String>> BUCKETS =
      Map.of("shape", List.of("-5 to 0", "=x"));

  @Test
  void flat_hasAColumnForEachBucketAndBound() {
    ResultTable flat =
        table(
                List.of("status", "mean", "shape", "ci95"),
                "{'status':'released','mean':2.50,'shape':[-1,7],'ci95':{'mean':null,'shape':[[-3,1],[5,9]]}}",
                "{'status':'withheld'}")
            .flat(BUCKETS, Set.of("mean", "shape"));

    assertThat(String.join("|", flat.fields()))
        .isEqualTo(
            "status|mean|mean.low|mean.high|shape[-5 to 0]|shape[-5 to 0].low|shape[-5 to 0].high"
                + "|shape[=x]|shape[=x].low|shape[=x].high");
    assertThat(flat.rows())
        .map(row -> row.valueStream().map(JsonNode::asText).toList().toString())
        .containsExactly(
            "[released, 2.50, null, null, -1, -3, 1, 7, 5, 9]",
            "[withheld" + ", null".repeat(9) + "]");
  }

  @Test
  void flat_hasTheSameColumnsWithoutRows() {
    assertThat(table(List.of("mean", "shape", "ci95")).flat(BUCKETS, Set.of("mean")).fields())
        .containsExactly("mean", "mean.low", "mean.high", "shape[-5 to 0]", "shape[=x]");
  }

  @Test
  void flat_numbersListsAndKeepsTheQuerysOwnNames() {
    ResultTable flat =
        table(
                List.of("top", "top[1]", "ci95", "suppressed"),
                "{'top':[9,4],'top[1]':1,'ci95':3,'suppressed':['a','b']}")
            .flat(Map.of(), Set.of());

    assertThat(ApiJson.write(flat.rows().get(0)).replace('"', '\''))
        .isEqualTo("{'top[1]_':9,'top[2]':4,'top[1]':1,'ci95':3,'suppressed':'a, b'}");
  }

  private static ResultTable table(List<String> fields, String... rows) {
    return new ResultTable(
        fields,
        Stream.of(rows).map(row -> ApiJson.read(row.replace('\'', '"'), JsonNode.class)).toList());
  }
}
