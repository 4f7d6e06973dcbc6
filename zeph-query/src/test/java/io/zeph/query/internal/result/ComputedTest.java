package io.zeph.query.internal.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Queries;
import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Conversions;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ComputedTest {
  private static final List<Map<String, Object>> READINGS =
      List.of(
          Map.of("pulse", 60, "worn", true, "mood", "sad"),
          Map.of("pulse", 70, "worn", true, "mood", "glad"),
          Map.of("pulse", 171, "worn", false, "mood", "glad"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SUM(pulse) / 1000                             | 0.301             | 0.301
          SUM(pulse) / 3                                | 100.333333333333  | 100.333333333333
          COUNT(*) / COUNT(pulse) + COUNT(*)            | 4.0               | 4.0
          SUM(pulse) / 3 * 3 = 301                      | true              | true
          SUM(pulse) / 3 * 3 - 301                      | 0.0               | 0.0
          SUM(pulse) * 1000000000000000.01 / 8          | 37625000000000000.37625 | 37625000000000000.37625
          SUM(pulse) / 0                                | null              | null
          SUM(pulse) % 0                                | null              | null
          COUNT(pulse) -1*2                             | 1                 | 1
          ROUND(COUNT(pulse) / 2)                       | 2                 | 2
          ROUND(COUNT(pulse) / -2)                      | -1                | -1
          ROUND(1 / COUNT(pulse) * 1.5)                 | 1                 | 1
          ROUND(AVG(pulse), 2)                          | 100.33            | 100.33
          ROUND(SUM(pulse), -2)                         | 300               | 300
          COALESCE(AVG(`skin-temp`), 0)                 | 0.0               | 0.0
          CASE WHEN COUNT(mood) > 1 THEN 1 ELSE 0.25 END | 1.00             | 1.00
          CASE MODE(mood) WHEN 'GLAD' THEN 'yes' END    | "yes"             | yes
          MODE(worn) = TRUE AND NOT FALSE               | true              | true
          MAX(pulse) - MIN(pulse)                       | 150               | 150
          HIST(mood)[1] + HIST(mood)[-1] * 10           | 21                | 21
          HIST(mood)[4]                                 | null              | null
          TOPK(pulse, 2)[2]                             | 50                | 50
          ROUND(HIST(mood) / HIST(mood)[3], 1)          | [0.5,0.0,1.0]     | [0.5, 0.0, 1.0]
          SUM(pulse BY mood) / HIST(mood)               | [60.0,null,120.5] | [60.0, null, 120.5]
          WINDOWEND - WINDOWSTART + COUNT(pulse)        | 3600003           | 3600003
          COUNT(pulse) * 9000000000000000000            | null              | null
          COUNT(pulse) * 9000000000000000000 / 1e18     | 27.000000000000000000 | 27.000000000000000000
          SUM(pulse) * 1e30 * 1e30 / 1e30               | null              | null
          AVG(pulse) / 1e30 / 1e30 / 1e30               | 0.0               | 0.0
          """)
  void expression_hasItsValueInJsonAndAvro(String expression, String json, String avro)
      throws IOException {
    BoundQuery query = Queries.hourly(expression + " AS v");
    Row row = Queries.row(query, READINGS);
    GenericData model = new GenericData();
    model.addLogicalTypeConversion(new Conversions.DecimalConversion());
    GenericRecord read =
        new BinaryMessageDecoder<GenericRecord>(model, query.projection().avroSchema())
            .decode(query.projection().encode(row, ValueFormat.AVRO));

    assertThat(row.json()).endsWith("\"v\":" + json + "}");
    assertThat(String.valueOf(read.get("v"))).isEqualTo(avro);
  }

  @Test
  void unnamedItems_areNamedAsTyped_andWindowBoundsAreMilliseconds() {
    BoundQuery query =
        Queries.hourly("WindowEnd, WINDOWSTART AS WINDOW_START, SUM(pulse) /* half */\n/ 2");

    assertThat(Queries.row(query, READINGS).json())
        .endsWith("\"contributors\":3,\"WindowEnd\":3600000,\"SUM(pulse) / 2\":150.5}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          total = 301                                   | released
          pulse BETWEEN 100 AND 101                     | released
          moods[3] = 2 AND twice > total                | released
          MAX(pulse) < 100                              | filtered
          AVG(`skin-temp`) < 100                        | filtered
          NOT AVG(`skin-temp`) < 100                    | filtered
          WINDOWEND = '1970-01-01 02:00'                | released
          WINDOWSTART > '1970-01-01T00:00:00Z'          | filtered
          """)
  void having_readsAliasesTimesAndStatisticsThatAreNotSelected(String condition, String status) {
    BoundQuery query =
        Queries.bind(
            "SELECT SUM(pulse) total, AVG(pulse) pulse, HIST(mood) moods, 2 * SUM(pulse) twice FROM"
                + " Sensor HAVING "
                + condition
                + Queries.HOURLY
                + " WITH (TIME_ZONE = '+01:00')");
    Row row = Queries.row(query, READINGS);

    assertThat(row.get(Row.STATUS)).isEqualTo(status);
    assertThat(row.values().containsKey("total")).isEqualTo(!row.isFiltered());
  }

  @Test
  void statisticOnlyInHaving_isDisclosedLikeASelectedOne_andKeepsItsMeaningWhenStored() {
    BoundQuery query =
        Queries.bind(
            "SELECT COUNT(*) FROM Sensor" + Queries.HOURLY + " HAVING TOPK(pulse, 1)[1] > 100");

    assertThat(query.disclosure())
        .isEqualTo(Queries.hourly("COUNT(pulse), TOPK(pulse, 1)").disclosure());
    assertThat(query.projection().fields()).endsWith("COUNT(*)");
    assertThat(Binder.bindStored(query.sql(), Queries.SENSOR)).isEqualTo(query);
  }

  @Test
  void singleReadings_areComputedWith_andDisclosed() {
    BoundQuery query =
        Queries.bind(
            "SELECT `skin-temp` * 1.8 + 32 AS f, CASE WHEN worn THEN region END AS place FROM"
                + " Sensor");

    assertThat(query.disclosure().rawAttributes()).containsExactly("skin-temp", "worn");
    assertThat(
            query
                .projection()
                .event(
                    Map.of("STREAM_ID", "a", "region", "Bay"),
                    0,
                    Map.of("skin-temp", 365L, "worn", 1L),
                    new long[0])
                .json())
        .endsWith("\"stream_id\":\"a\",\"f\":97.70,\"place\":\"Bay\"}");
  }

  @Test
  void attributesNamedAsNewKeywords_stayNames() {
    var schema =
        Queries.schema(
            """
            name: case
            tick: 1h
            metadataAttributes: [{name: like, type: string}, {name: windowstart, type: string}]
            streamAttributes: [{name: case, type: integer, min: 0, max: 9, aggregations: [hist], buckets: {width: 5}}, {name: when, type: boolean}]
            """);

    assertThat(
            Queries.bind(
                    "CREATE STREAM case (end, then) AS SELECT case when, when else FROM case"
                        + " having",
                    schema)
                .disclosure()
                .rawAttributes())
        .containsExactly("case", "when");
    assertThat(
            Queries.bind(
                    "SELECT windowstart, MAX(case BUCKETS WIDTH +10) like FROM case escape WHERE"
                        + " like = case AND like NOT IN (end) GROUP BY windowstart"
                        + Queries.HOURLY,
                    schema)
                .projection()
                .outputs())
        .noneMatch(Computed.class::isInstance);
  }

  @Test
  void largestExpression_bindsAndRuns() {
    String longest = "SUM(pulse)" + " + 1".repeat(499) + " AS v";

    assertThat(Queries.row(Queries.hourly(longest), READINGS).text("v")).isEqualTo("800");
    assertThat(Queries.hourly(longest)).isEqualTo(Queries.hourly(longest));
  }

  static Stream<Arguments> excesses() {
    String copies = "SUM(pulse)";
    for (int level = 0; level < 15; level++) {
      copies = "CASE WHEN " + copies + " IN (1, 2, 3, 4) THEN 1 END";
    }
    return Stream.of(
        Arguments.of("SUM(pulse)" + " * 2".repeat(10_000), "at most 1000 values and operators"),
        Arguments.of(copies, "at most 1000 values and operators"),
        Arguments.of("CASE WHEN TRUE THEN ".repeat(3000) + "1", "CASE is nested more than 16 deep"),
        Arguments.of(
            String.join(", ", Collections.nCopies(26, "HIST(pulse)" + "+1".repeat(499)))
                .replace("+1,", ","),
            "more than 100000 steps"),
        Arguments.of("MODE(mood) LIKE '" + "%a".repeat(501) + "'", "at most 1000 characters"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("excesses")
  void excess_isRefused(String selectList, String message) {
    assertThatThrownBy(() -> Queries.hourly(selectList))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }
}
