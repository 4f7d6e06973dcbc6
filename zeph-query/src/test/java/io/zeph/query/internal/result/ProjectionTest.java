package io.zeph.query.internal.result;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Queries;
import io.zeph.shared.internal.plan.Distortion;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProjectionTest {
  private static final String EVERY_SHAPE =
      "SUM(`skin-temp`), AVG(pulse), STDDEV(pulse BY mood), AVG(pulse BY mood), COUNT(pulse BY"
          + " mood), HIST(pulse), RANGE(pulse), MEDIAN(pulse), MOST_FREQUENT(mood, 2), TOPK(pulse,"
          + " 3), MODE(worn), CORR(pulse, `skin-temp`), REGR_INTERCEPT(pulse, `skin-temp`),"
          + " REGR_COUNT(pulse, `skin-temp`)";

  @Test
  void released_onlyNulls_countsZeroAndHasNoMean() {
    BoundQuery query =
        Queries.hourly(
            "SUM(`skin-temp`) s, COUNT(`skin-temp`) n, AVG(`skin-temp`) a, MODE(mood) m");
    assertThat(Queries.row(query, List.of(Map.of("pulse", 70, "worn", true))).json())
        .isEqualTo(
            """
            {"window_start":"1970-01-01T00:00:00Z","window_end":"1970-01-01T01:00:00Z",\
            "status":"released","contributors":1,"s":0.0,"n":0,"a":null,"m":null}\
            """);
  }

  @Test
  void json_wholeStatisticsOfFieldsThatCanHaveFractions_keepADecimal() {
    BoundQuery query =
        Queries.hourly(
            "AVG(pulse) a, VAR_POP(pulse) v, STDDEV_POP(pulse) d, REGR_R2(`skin-temp`, pulse) r,"
                + " SUM(pulse) s");

    Row row =
        Queries.row(
            query,
            List.of(
                Map.of("pulse", 1, "worn", true, "skin-temp", 3),
                Map.of("pulse", 3, "worn", true, "skin-temp", 3)));

    assertThat(row.json()).endsWith("\"a\":2.0,\"v\":1.0,\"d\":1.0,\"r\":1.0,\"s\":4}");
  }

  @Test
  void withheld_group_hasItsLabelsAndNoStatistic() {
    BoundQuery query =
        Queries.bind("SELECT SUM(pulse) FROM Sensor GROUP BY age, plan" + Queries.HOURLY);
    Row row = query.projection().withheld(Map.of("age", "61"), Queries.FIRST_HOUR, "token_missing");
    assertThat(row.json())
        .endsWith("\"status\":\"withheld\",\"reason\":\"token_missing\",\"age\":61,\"plan\":null}");
  }

  @Test
  void encode_avro_isReadByPlainAvro() throws IOException {
    BoundQuery query =
        Queries.hourly(
            "SUM(`skin-temp`), COUNT(pulse) n, AVG(pulse BY mood) `1 mean`, MODE(mood) m");
    Row row =
        Queries.row(
            query,
            List.of(
                Map.of("pulse", 70, "worn", true, "skin-temp", "-4.5", "mood", "glad"),
                Map.of("pulse", 75, "worn", true, "skin-temp", "1.2", "mood", "glad")));
    GenericRecord record = throughAvro(query.projection(), row);
    assertThat(record.get("window_end")).isEqualTo(3_600_000L);
    assertThat(record.get("SUM_skin_temp")).isEqualTo(new BigDecimal("-3.3"));
    assertThat(record.get("n")).isEqualTo(2L);
    assertThat(record.get("_1_mean")).isEqualTo(Arrays.asList(null, null, 72.5));
    assertThat(record.get("m")).hasToString("glad");
    assertThat(record.get("reason")).isNull();
  }

  @Test
  void encode_avroEvent_keepsEachType() throws IOException {
    Projection projection = Queries.bind("SELECT * FROM Sensor").projection();
    Map<String, Long> values = Map.of("pulse", 70L, "skin-temp", 365L, "worn", 1L);
    GenericRecord record =
        throughAvro(projection, projection.event(Map.of("STREAM_ID", "s"), 5, values, new long[0]));
    assertThat(Stream.of("time", "pulse", "skin_temp", "mood", "worn").map(record::get))
        .containsExactly(5L, 70L, new BigDecimal("36.5"), null, true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " WITH (EPSILON = 1)"})
  void released_garbageWords_stillGiveRowsInBothFormats(String with) throws IOException {
    BoundQuery query =
        Queries.bind("SELECT " + EVERY_SHAPE + " FROM Sensor" + Queries.HOURLY + with);
    Projection projection = query.projection();
    Random random = new Random(7);
    for (int round = 0; round < 200; round++) {
      long[] words =
          random
              .longs(query.disclosure().outputWidth())
              .map(word -> word >> random.nextInt(64))
              .toArray();
      Row row =
          projection.released(Map.of(), Queries.FIRST_HOUR, new Release(words, 9, 9, 6, List.of()));
      JsonNode json = new ObjectMapper().readTree(projection.encode(row, ValueFormat.JSON));
      assertThat(json.fieldNames()).toIterable().isSubsetOf(projection.fields());
      assertThat(throughAvro(projection, row).get("HIST_pulse")).isEqualTo(row.get("HIST(pulse)"));
    }
  }

  @Test
  void released_distortedSum_isMarked() {
    Projection projection =
        Queries.bind("SELECT SUM(pulse) FROM Sensor GROUP BY STREAM_ID" + Queries.HOURLY)
            .projection();
    Release shifted = new Release(new long[] {5}, 1, 0, 0, List.of(new Distortion("pulse", 3, 0)));
    assertThat(projection.released(Map.of("STREAM_ID", "s"), Queries.FIRST_HOUR, shifted).values())
        .containsEntry("STREAM_ID", "s")
        .containsEntry(Row.SHIFTED, true)
        .doesNotContainKey(Row.PERTURBED);
  }

  private static GenericRecord throughAvro(Projection projection, Row row) throws IOException {
    GenericData model = new GenericData();
    model.addLogicalTypeConversion(new Conversions.DecimalConversion());
    Schema published = new Schema.Parser().parse(projection.avroSchema().toString());
    return new BinaryMessageDecoder<GenericRecord>(model, published)
        .decode(projection.encode(row, ValueFormat.AVRO));
  }
}
