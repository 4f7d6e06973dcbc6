package io.zeph.query.internal.derived;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.NamedQueries;
import io.zeph.query.internal.sql.Queries;
import io.zeph.query.internal.sql.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FollowingTest {
  private static final String HOURS = " FROM Sensor WINDOW TUMBLING (SIZE 1 HOUR) ";
  private static final String DAYS = " FROM Sensor WINDOW TUMBLING (SIZE 1 DAY) ";
  private static final long NOW = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SUM(pulse), COUNT(pulse) | GROUP BY region | AVG(pulse) | | SAME
          AVG(pulse) | GROUP BY region, plan | SUM(pulse) | WHERE region LIKE 'n%' GROUP BY plan | SAME
          SUM(pulse) | WHERE age > 3 AND region IN (a, b) GROUP BY region | SUM(pulse) | WHERE region = a AND age > 3 | SAME
          HISTOGRAM(pulse) | | MEDIAN(pulse BUCKETS WIDTH 100) | | SAME
          SUM(pulse) | | SUM(pulse) | WITH (TIME_ZONE = 'Europe/London') | SAME
          SUM(pulse) | WITH (EPSILON = 1) | SUM(pulse) | WITH (EPSILON = 1) | SAME
          SUM(pulse) | WITH (EPSILON = 1) | SUM(pulse) | | SUBSTITUTE
          SUM(pulse) | GROUP BY STREAM_ID | SUM(pulse) | | SUBSTITUTE
          SUM(pulse) | | SUM(pulse) | WITH (EPSILON = 1) | this EPSILON
          SUM(pulse) | | SUM(pulse) | WITH (TIME_ZONE = 'Asia/Kolkata') | its windows
          SUM(`skin-temp`) | | COUNT(`skin-temp`) AS n | | totals for n
          HISTOGRAM(pulse BUCKETS (0, 50, 200)), HISTOGRAM(pulse BUCKETS (0, 100, 200)) | | HISTOGRAM(pulse BUCKETS (0, 50, 100, 200)) AS h | | totals for h
          SUM(pulse) | HAVING SUM(pulse) > 0 | SUM(pulse) | | its HAVING
          SUM(pulse) | GROUP BY region | SUM(pulse) | GROUP BY plan | do not show plan
          SUM(pulse) | GROUP BY region | SUM(pulse) | WHERE region = a OR age > 3 | whole groups
          SUM(pulse) | WHERE region = a GROUP BY region | SUM(pulse) | | its WHERE
          SUM(pulse) | | SUM(pulse) | GROUP BY STREAM_ID | single streams
          SUM(pulse) | GROUP BY STREAM_ID | SUM(pulse) | WHERE STREAM_ID <> 'a' | by STREAM_ID
          PSEUDONYM(STREAM_ID), SUM(pulse) | GROUP BY STREAM_ID | PSEUDONYM(STREAM_ID), SUM(pulse) | WHERE STREAM_ID = 'a' GROUP BY STREAM_ID | whole groups
          SUM(pulse) * CASE WHEN age > 3 THEN 1 END | GROUP BY STREAM_ID | age, SUM(pulse) | GROUP BY STREAM_ID | do not show age
          """)
  void days_followFromHours(
      String given, String itsClauses, String wanted, String clauses, String outcome) {
    BoundQuery source = bind(given, HOURS, itsClauses);
    BoundQuery query = bind(wanted, DAYS, clauses);

    Following following = Following.of(query, source, NOW);

    assertThat(
            following.kind() == Following.Kind.NONE
                ? following.obstacle()
                : following.kind().name())
        .contains(outcome);
    assertThat(CommonSource.of(query, source, NOW).isPresent())
        .isEqualTo(!outcome.equals("by STREAM_ID"));
  }

  @Test
  void fieldThatTheSourcesKindOfRowsHas_doesNotFollow() {
    BoundQuery noisy = bind("SUM(pulse)", HOURS, "WITH (EPSILON = 1)");

    assertThat(Following.of(bind("SUM(pulse) AS ci95", DAYS, ""), noisy, NOW).obstacle())
        .contains("a field ci95");
  }

  @Test
  void copy_isDerivedOnlyIfItCannotRun() {
    BoundQuery query = bind("SUM(pulse)", HOURS, "");

    assertThat(Following.of(query, query, NOW).kind()).isEqualTo(Following.Kind.SUBSTITUTE);
  }

  @Test
  void bordersThatAgreeOnlyInWinter_doNotFollow() {
    BoundQuery source =
        Queries.bind("SELECT SUM(pulse) FROM Sensor WINDOW TUMBLING (SIZE 2 HOURS)");
    BoundQuery query = bind("SUM(pulse)", DAYS, "WITH (TIME_ZONE = 'Europe/London')");

    assertThat(Following.of(query, source, NOW).kind()).isEqualTo(Following.Kind.NONE);
  }

  @Test
  void months_followFromDays_butNotFromWeeks() {
    BoundQuery months =
        Queries.bind(
            "SELECT SUM(pulse) FROM Sensor WINDOW HOPPING (SIZE 1 YEAR, ADVANCE BY 1 MONTH, OFFSET"
                + " 5 HOURS)");
    BoundQuery weeks =
        Queries.bind("SELECT SUM(pulse) FROM Sensor WINDOW TUMBLING (SIZE 1 WEEK, OFFSET 5 HOURS)");

    assertThat(months.windows().from(NOW + 5 * 3_600_000).length())
        .isEqualTo(Duration.ofDays(365).toMillis());
    assertThat(Following.of(months, weeks, NOW).kind()).isEqualTo(Following.Kind.NONE);
    assertThat(CommonSource.of(months, weeks, NOW).orElseThrow())
        .endsWith("(SIZE 1 DAY, OFFSET 5 HOURS)");
  }

  @Test
  void commonSource_keepsTheWhereOfBoth() {
    BoundQuery one =
        Queries.bind(
            "SELECT CORR(pulse, `skin-temp`) FROM Sensor s WINDOW TUMBLING (SIZE 2 HOURS) WHERE"
                + " s.age > 3");
    BoundQuery other = bind("MAX(pulse BUCKETS WIDTH 100)", DAYS, "WHERE age > 3");

    assertThat(CommonSource.of(one, other, NOW))
        .contains(
            "SELECT HISTOGRAM(pulse BUCKETS (0, 100, 200)), CORR(pulse, `skin-temp`) FROM Sensor"
                + " WINDOW TUMBLING (SIZE 2 HOURS) WHERE age > 3");
  }

  @Test
  void launchOrder_putsTheFinestFirst() {
    List<Bound> queries = new ArrayList<>();
    NamedQueries named = NamedQueries.NONE;
    for (String sql :
        List.of(
            "daily AS SELECT SUM(pulse) AS total" + DAYS,
            "peak AS SELECT MAX(total) FROM daily",
            "noisy AS SELECT SUM(pulse)" + DAYS + "WITH (EPSILON = 1)",
            "hourly AS SELECT AVG(pulse)" + HOURS + "GROUP BY region",
            "twin AS SELECT AVG(pulse)" + HOURS + "GROUP BY region")) {
      Bound query =
          Binder.bind(
              Sql.parseQuery("q.sql", "CREATE STREAM " + sql), List.of(Queries.SENSOR), named);
      named = named.with(query.name(), query);
      queries.add(query);
    }

    assertThat(LaunchOrder.of(queries, NOW))
        .extracting(
            step -> step.query().name() + (step.source() == null ? "" : "<" + step.source().name()))
        .containsExactly("noisy", "hourly", "daily<hourly", "twin<hourly", "peak<daily");
  }

  private static BoundQuery bind(String select, String window, String clauses) {
    return Queries.bind("SELECT " + select + window + Objects.toString(clauses, ""));
  }
}
