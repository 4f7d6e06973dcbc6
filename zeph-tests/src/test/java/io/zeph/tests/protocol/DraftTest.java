package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.server.internal.explain.OwnerChoices;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.tests.world.Device;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The console's drafts launch and give rows, whatever owners have chosen. */
class DraftTest extends Fleet {
  DraftTest() {
    super(
        """
        name: Sensor
        tick: 1m
        maxEventsPerTick: 1
        metadataAttributes: [{name: region, type: [string, optional]}]
        predicates: [{name: walking, attribute: steps, in: [1, 2]}]
        streamAttributes:
          - {name: level, type: integer, min: 0, max: 100, optional: true, where: [walking]}
          - {name: steps, type: integer, min: 0, max: 10, optional: true, aggregations: [hist], buckets: {width: 2}}
          - {name: from, type: enum, symbols: [a, b], optional: true}
        streamPolicyOptions:
          - {name: rich, option: dp-aggregate, clients: [3], window: [1m], collusion: 0.1, budget: {epsilon: 100, per: 1h}}
          - {name: poor, option: dp-aggregate, clients: [3], window: [1m], collusion: 0.1, budget: {epsilon: 0.5, per: 1h}}
          - {name: life, option: dp-aggregate, clients: [3], window: [1m], collusion: 0.1, budget: {epsilon: 5}}
          - {name: proved, option: dp-aggregate, clients: [3], window: [1m], collusion: 0.1, protocol: two-server, budget: {epsilon: 2, per: 1h}}
          - {name: held, option: aggregate, clients: [3], window: [1m], collusion: 0.1, protocol: trustees}
          - {name: aggr, option: aggregate, clients: [3], window: [1m, 2m], collusion: 0.1}
          - {name: coarse, option: aggregate, clients: [3], window: [1m], collusion: 0.1, limits: {steps: {buckets: {edges: [0, 4, 10]}}}}
          - {name: moving, option: aggregate, clients: [3], window: [1m], collusion: 0.1, limits: {level: {onlyWhere: walking}}}
          - {name: own, option: stream-aggregate, window: [1m]}
          - {name: shifted, option: stream-aggregate, window: [1m], limits: {steps: {shift: 3}}}
          - {name: open, option: public}
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          steps | steps: rich                  | (EPSILON = 1)                  | 1
          steps | steps: poor                  | (EPSILON = 0.5)                | 60
          steps | steps: proved                | (EPSILON = 0.033)              | 1
          steps | steps: held                  | HISTOGRAM(steps)               | 1
          steps | steps: aggr                  | SIZE 2 MINUTES                 | 2
          steps | steps: coarse                | BUCKETS (0, 4, 10)             | 1
          level | level: moving, steps: aggr   | FILTER (WHERE walking)         | 2
          steps | steps: own                   | GROUP BY STREAM_ID             | 1
          steps | steps: shifted               | SELECT AVG(steps) AS mean      | 1
          from  | from: open                   | COUNT(`from`)                  | 1
          """)
  void draft_givesARow(String attribute, String choices, String text, int minutes) {
    assumeTrue(!choices.contains("proved") || Reports.isAvailable());
    world.addTrustee("t");
    List<Device> devices = enrol(3, "trustees: [t]\nprivacyPolicy: {" + choices + "}");

    String sql = draft(attribute);
    assertThat(sql).contains(text);
    assertThat(Explained.of(world, sql).get("outcome")).isEqualTo("released");
    launch(sql);
    for (int minute = 0; minute < minutes; minute++) {
      report(minute, devices);
    }

    assertThat(world.rows(world.bind(sql).name()))
        .isNotEmpty()
        .allMatch(row -> row.get("status").asText().equals("released"));
  }

  @Test
  void drafts_takeNewNamesAndWhatIsLeftOfTheBudget() {
    enrol(3, "privacyPolicy: {steps: rich}");
    launch(draft("steps"));

    String second = draft("steps");

    assertThat(second).contains("StepsStats2 WITH (EPSILON = 1)", "SIZE 15 MINUTES");
    assertThat(
            Explained.of(world, second.replace("WITH (", "WITH (DERIVED = FALSE, ")).get("outcome"))
        .isEqualTo("released");
  }

  @Test
  void budgetForLife_isSpreadOverAStatedTime() {
    enrol(3, "privacyPolicy: {steps: life}");

    String sql = draft("steps");

    assertThat(sql).contains("EPSILON = 0.05, END_TIME = '2025-06-09T00:00:00Z'", "SIZE 1 DAY");
    assertThat(Explained.of(world, sql).get("outcome")).isEqualTo("released");
  }

  @Test
  void recipientOfThePolicies_isNamed() {
    String key = RecipientText.format(PrivateKeys.generate(world.random()).publicKeys());
    List<Device> devices = enrol(3, "recipient: '" + key + "'\nprivacyPolicy: {steps: rich}");

    launch(draft("steps"));
    report(0, devices);

    assertThat(world.rows("StepsStats"))
        .map(row -> row.get("status").asText())
        .containsExactly("sealed");
  }

  @Test
  void schemaWithoutStreams_followsItsOptions() {
    assertThat(draft("steps")).contains("EPSILON = 1");
    launch(draft("steps"));
  }

  @Test
  void heldStreams_areCountedAndPassedOver() {
    enrol(host, 4, "privacyPolicy: {steps: aggr}", Map.of("region", "north"));
    enrol(1, "privacyPolicy: {steps: own}");
    enrol(1, "privacyPolicy: {}");
    launch(
        "CREATE STREAM North AS SELECT SUM(steps) FROM Sensor WHERE region = 'north' WINDOW"
            + " TUMBLING (SIZE 2 MINUTES)");

    OwnerChoices choices = Explained.explainer(world).choices(schema());

    assertThat(choices.holdersOf("steps")).isEqualTo(Map.of("North", 4));
    assertThat(choices.of("steps"))
        .map(each -> each.terms().choice().option() + " " + each.free() + "/" + each.streams())
        .containsExactly("aggr 0/4", "own 1/1");
    assertThat(draft("steps")).contains("GROUP BY STREAM_ID");
  }

  private String draft(String attribute) {
    return Explained.explainer(world).draft(schema(), schema().attribute(attribute).orElseThrow());
  }

  private Schema schema() {
    return world.catalog().schemas().get(0);
  }
}
