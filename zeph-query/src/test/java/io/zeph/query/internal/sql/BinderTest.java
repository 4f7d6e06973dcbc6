package io.zeph.query.internal.sql;

import static io.zeph.query.internal.sql.Queries.HOURLY;
import static io.zeph.query.internal.sql.Queries.bind;
import static io.zeph.query.internal.sql.Queries.hourly;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.query.internal.result.Release;
import io.zeph.query.internal.result.ValueFormat;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BinderTest {
  @Test
  void bind_everyClause_reachesTheBoundQuery() {
    BoundQuery query =
        bind(
            """
            CREATE STREAM Daily WITH (epsilon = 0.25, TIME_ZONE = 'europe/london',
              START_TIME = '2020-06-01', END_TIME = '2020-07-01 12:00+02:00',
              KAFKA_TOPIC = 'daily.v1', VALUE_FORMAT = 'avro') AS
            SELECT SUM(pulse) total, Region FROM sensor BETWEEN 10 AND 500
            WINDOW TUMBLING (SIZE 1 DAY, GRACE PERIOD 1.5 MINUTES) GROUP BY REGION, Plan
            """);
    assertThat(query.name()).isEqualTo("Daily");
    assertThat(query.disclosure().scope()).isEqualTo(Disclosure.Scope.POPULATION);
    assertThat(query.disclosure().epsilonMicros()).isEqualTo(250_000);
    assertThat(query.disclosure().windows()).isEqualTo(new Windows(86_400_000, "Europe/London"));
    assertThat(query.startMillis()).isEqualTo(millis("2020-05-31T23:00:00Z"));
    assertThat(query.endMillis()).isEqualTo(millis("2020-07-01T10:00:00Z"));
    assertThat(query.topic()).isEqualTo("daily.v1");
    assertThat(query.format()).isEqualTo(ValueFormat.AVRO);
    assertThat(List.of(query.lowerBound(), query.upperBound())).containsExactly(10, 500);
    assertThat(query.graceMillis()).isEqualTo(90_000);
    assertThat(query.groupBy()).containsExactly("region", "plan");
    assertThat(query.projection().fields()).endsWith("Plan", "total", "Region", "epsilon", "ci95");
  }

  @Test
  void bind_bareSelect_takesTheDefaults() {
    BoundQuery query = hourly("avg(pulse\n  BY mood)");
    assertThat(query.name()).isNull();
    assertThat(query.filter()).isEqualTo(Condition.ALWAYS);
    assertThat(List.of(query.lowerBound(), query.upperBound()))
        .containsExactly(0, Integer.MAX_VALUE);
    assertThat(query.graceMillis()).isEqualTo(30_000);
    assertThat(query.format()).isEqualTo(ValueFormat.JSON);
    assertThat(query.projection().fields()).endsWith("avg(pulse BY mood)", "suppressed");
  }

  @Test
  void bind_londonDays_have23And25Hours() {
    Windows days =
        bind("SELECT SUM(pulse) FROM Sensor WINDOW TUMBLING (SIZE 1 DAY) WITH (TIME_ZONE ="
                + " 'Europe/London')")
            .disclosure()
            .windows();
    assertThat(Duration.ofMillis(days.at(millis("2013-03-31T12:00:00Z")).length())).hasHours(23);
    assertThat(Duration.ofMillis(days.at(millis("2013-10-27T12:00:00Z")).length())).hasHours(25);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SUM(pulse)                                 | X[0]
          COUNT(pulse), COUNT(*)                     | COUNT[0]
          AVG(pulse), SUM(pulse)                     | COUNT[0] X[0]
          STDDEV(pulse)                              | COUNT[0] X[0] XX[0]
          SUM(pulse BY mood)                         | X[0] X[1] X[2]
          MEDIAN(pulse BUCKETS WIDTH 150)            | COUNT[0, 1, 2] COUNT[3]
          MIN(pulse BUCKETS (0, 50, 200)), MAX(pulse BUCKETS (0, 150, 200)) | COUNT[0] COUNT[1, 2] COUNT[3]
          REGR_SLOPE(pulse, `skin-temp`)             | COUNT[0] X[0] Y[0] YY[0] XY[0]
          """)
  void bind_selectList_opensOnlyWhatItNeeds(String selectList, String rows) {
    assertThat(
            hourly(selectList).outputMap().rows().stream()
                .map(row -> row.term().name() + row.cells())
                .collect(Collectors.joining(" ")))
        .isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          COUNT(*), SUM(worn)             | worn
          COUNT(1), AVG(pulse BY mood)    | mood pulse
          COUNT(*) FILTER (WHERE calm)    | pulse
          """)
  void bind_countOfReadings_readsNoFurtherAttribute(String selectList, String sources) {
    assertThat(hourly(selectList).outputMap().sources()).containsOnly(sources.split(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          age >= 60                                   | a
          age < '10'                                  | b
          age NOT BETWEEN 9 AND 59                    | a
          NOT age = 9                                 | a
          age IS NULL                                 | c
          plan IS NOT NULL AND plan <> PRO            | b
          region = 'O''Hare' OR age > 9 AND age <= 60 | a c
          (region = 'O''Hare' OR age > 9) AND age <= 60 | a
          region != Bay                               | b c
          region = 8000                               | b
          stream_id NOT IN ('a', c)                   | b
          """)
  void bind_where_selectsStreamsAsSqlDoes(String where, String expected) {
    Map<String, Map<String, String>> streams =
        Map.of(
            "a", Map.of("region", "Bay", "age", "60", "plan", "pro"),
            "b", Map.of("region", "8000", "age", "9", "plan", "basic"),
            "c", Map.of("region", "O'Hare"));
    Condition filter = bind("SELECT pulse FROM Sensor WHERE " + where).filter();
    assertThat(streams.keySet().stream().filter(id -> filter.matches(id, streams.get(id))))
        .containsOnly(expected.split(" "));
  }

  @Test
  void bind_pseudonymOfStreamId_keepsTheIdOutOfRows() {
    BoundQuery query =
        bind(
            "SELECT PSEUDONYM(stream_id) who, age, SUM(pulse) s FROM Sensor"
                + HOURLY
                + " GROUP BY STREAM_ID, age");
    assertThat(query.disclosure().scope()).isEqualTo(Disclosure.Scope.STREAM);
    assertThat(query.disclosure().pseudonyms()).containsExactly("STREAM_ID");
    assertThat(query.groupBy()).isEmpty();
    Release release = new Release(new long[] {7, 0xabc}, 1, 0, 0, List.of());
    Map<String, String> labels = Map.of("STREAM_ID", "home-1", "age", "61");
    assertThat(query.projection().released(labels, Queries.FIRST_HOUR, release).json())
        .endsWith("\"contributors\":1,\"who\":\"0000000000000abc\",\"age\":61,\"s\":7}")
        .doesNotContain("home-1");
  }

  @Test
  void bind_plainAttributes_areRawEventsInWindowsOfOneTick() {
    BoundQuery query = bind("SELECT `skin-temp` AS t, mood, region FROM Sensor EMIT CHANGES");
    assertThat(query.disclosure().scope()).isEqualTo(Disclosure.Scope.EVENTS);
    assertThat(query.disclosure().rawAttributes()).containsExactly("skin-temp", "mood");
    assertThat(query.disclosure().windows().size().meanMillis()).isEqualTo(1_800_000);
    Map<String, String> labels = Map.of("STREAM_ID", "s1", "region", "Bay");
    assertThat(
            query
                .projection()
                .event(labels, 1500, Map.of("skin-temp", 365L, "mood", 2L), new long[0])
                .json())
        .isEqualTo(
            """
            {"time":"1970-01-01T00:00:01.500Z","stream_id":"s1","t":36.5,"mood":"glad","region":"Bay"}\
            """);
    assertThat(bind("SELECT * FROM Sensor").disclosure().rawAttributes())
        .containsExactly("pulse", "skin-temp", "mood", "worn");
  }

  private static long millis(String time) {
    return Instant.parse(time).toEpochMilli();
  }
}
