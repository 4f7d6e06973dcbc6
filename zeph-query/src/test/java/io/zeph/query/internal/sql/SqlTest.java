package io.zeph.query.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTest {
  private static final String QUERY = "SELECT AVG(pulse) FROM Sensor" + Queries.HOURLY;

  @Test
  void parse_script_givesEveryKindOfStatement() {
    List<Statement> statements =
        Sql.parse(
            "q.sql",
            """
            show streams;; LIST QUERIES; DESCRIBE `a``b;`;
            TERMINATE Hourly; -- not ; here
              EXPLAIN SELECT x FROM s;
            CREATE STREAM "My Use" AS SELECT x /* ; */ FROM s WHERE a = ';'
            """);
    assertThat(statements)
        .containsExactly(
            new Statement.ShowStreams(),
            new Statement.ShowQueries(),
            new Statement.Describe("a`b;"),
            new Statement.Terminate("Hourly"),
            new Statement.Explain(new Statement.Query(null, "SELECT x FROM s", "q.sql", 3, 11)),
            new Statement.Query(
                "My Use",
                "CREATE STREAM \"My Use\" AS SELECT x /* ; */ FROM s WHERE a = ';'",
                "q.sql",
                4,
                1));
  }

  @Test
  void sql_afterOtherStatementsAndEmoji_parsesAgainAlone() {
    Statement.Query query =
        (Statement.Query) Sql.parse("q.sql", "DESCRIBE `😀😀`;\r\n" + QUERY + " -- end").get(1);
    assertThat(query.sql()).isEqualTo(QUERY);
    assertThat(Queries.bind(query.sql())).isEqualTo(Binder.bind(query, List.of(Queries.SENSOR)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFSELECT AVG(pulse) AS a\r\nFROM Sensor -- note\r\n%s WHERE region = 'Bay';\r\n",
        "SELECT AVG(pulse) AS a -- note\rFROM Sensor %s WHERE region = Bay",
        "SELECT\u00A0AVG(pulse)\u202FAS a\u200B FROM\tSensor %s WHERE region = ‘Bay’",
        "select avg(PULSE) “a” %s from SENSOR where “Region” = “Bay” emit final",
        "SET 'auto.offset.reset' = 'earliest'; CREATE OR REPLACE TABLE t AS"
            + " SELECT AVG(s.pulse) a FROM Sensor s %s WHERE s.region = 'Bay'; UNSET 'ksql.x';",
        "CREATE STREAM IF NOT EXISTS t AS SELECT AVG(sensor.pulse) a FROM Sensor AS `s` %s WHERE"
            + " S.region = Bay",
        "SELECT AVG(pulse) a FROM Sensor WINDOW TUMBLING (SIZE 1 HOUR, RETENTION 3 DAYS, GRACE"
            + " PERIOD 1 SECOND) WHERE region = Bay",
        "CREATE TABLE t (a) AS SELECT MEAN(`pulse`) FROM Sensor WHERE (region IN ('Bay')) %s"
      })
  void parse_otherSpellings_meanTheSame(String spelling) {
    BoundQuery query = Queries.bind(spelling.formatted(Queries.HOURLY));
    BoundQuery plain = Queries.bind(QUERY + " WHERE region = 'Bay'");
    assertThat(query.disclosure()).isEqualTo(plain.disclosure());
    assertThat(query.filter()).isEqualTo(plain.filter());
    assertThat(query.projection().fields()).endsWith("a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELCT x FROM s                            | 1:1: unexpected 'SELCT'. Did you mean SELECT?
          SELECT AVG(x) FORM s                      | 1:15: unexpected 'FORM'. Did you mean FROM?
          SELECT AVG(x) AS a FORM s                 | 1:20: unexpected 'FORM'. Did you mean FROM?
          SELECT x FROM s WINDOW TUMBLNG            | 1:24: unexpected 'TUMBLNG'. Did you mean TUMBLING?
          SELECT x FROM s WHER a = 1                | 1:17: unexpected 'WHER'. Did you mean WHERE?
          SELECT x FROM s WINDOW SESSION (SIZE 1 H) | 1:24: windows are TUMBLING or HOPPING
          SELECT x FROM s WINDOW TUMBLING (SIZE 1)  | 1:40: unexpected ')'; expected a unit such as HOURS
          SELECT x, FROM s                          | 1:11: unexpected 'FROM'; expected a name, a value or a function
          SELECT AVG(x FROM s                       | 1:14: unexpected 'FROM'; expected
          SELECT x FROM                             | 1:14: the text ends too early; expected a name
          SELECT x FROM s SELECT y FROM s           | 1:17: unexpected 'SELECT'; expected ';'
          SELECT COUNT(DISTINCT x) FROM s           | 1:14: there is no DISTINCT
          SELECT LAG(x) OVER (ORDER BY t) FROM s     | 1:8: there is no first or last value
          SELECT x FROM s HAVNG SUM(x) > 1          | 1:17: unexpected 'HAVNG'. Did you mean HAVING?
          SELECT x FROM s WHERE a-b = 1             | 1:24: write a name with a hyphen in backquotes
          SELECT x FROM s WHERE a + 1 = 2           | 1:25: WHERE compares metadata with values
          SELECT x FROM s WHERE a LIKE b            | 1:30: unexpected 'b'; expected a text in quotes
          SELECT SUM(x) / FROM s                    | 1:17: unexpected 'FROM'; expected a name, a value or a function
          SELECT CASE WHEN a THEN 1 FROM s          | 1:27: unexpected 'FROM'; expected WHEN, ELSE or END
          SELECT CASE WHEN a = 1 ELSE 1 END FROM s  | 1:24: unexpected 'ELSE'; expected AND, OR, an operator or THEN
          SELECT CAST(SUM(x) AS DOUBLE) FROM s      | 1:8: there is no CAST
          SELECT x FROM s LIMIT 5                   | 1:17: there is no LIMIT
          SELECT x FROM s ORDER BY x                | 1:17: there is no ORDER BY
          SELECT x FROM s a JOIN t ON a.x = t.x     | 1:19: there is no JOIN
          SET 'epsilon' = '1'                       | 1:5: SET changes nothing here
          SELECT AVG(x) FILTER (WHERE x > 1) FROM s | 1:31: write FILTER (WHERE name)
          SELECT x FROM s WHERE a = 'b              | 1:27: this quote is not closed
          SELECT x FROM s WHERE a = NULL            | 1:27: unexpected 'NULL'; expected a number, a name or a text in quotes (test for a missing value with IS NULL)
          SELECT x /* FROM s                        | 1:10: this comment is never closed
          SELECT x FROM s WHERE a ≥ 1               | 1:25: unexpected character U+2265 (GREATER-THAN OR EQUAL TO)
          SELECT x FROM s – note                    | 1:17: unexpected character U+2013 (EN DASH)
          RETRY q FROM '2024-01-01'                 | 1:26: the text ends too early; expected TO
          RETRY q FROM 'noon' TO '2024-01-01'       | 1:14: FROM must be a time like
          RETRY q FROM '2024-01-01' TO '1969-01-01' | 1:30: TO must lie between the years
          SHOW TOPICS                               | 1:6: unexpected 'TOPICS'; expected QUERIES or STREAMS
          CREATE STREAM `` AS SELECT x FROM s       | 1:15: a query's name has 1 to 64 characters
          """)
  void parse_fault_namesPlaceAndCause(String sql, String message) {
    assertThatThrownBy(() -> Sql.parse("q.sql", sql))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith("q.sql:" + message);
  }

  @Test
  void retry_takesItsTimesInTheQuerysZone_andChangesQueries() {
    String sql = "retry `to` from '2024-07-01 10:00' to '2024-07-01T12:00:00Z'";
    Statement.Retry retry = (Statement.Retry) Sql.parse("q.sql", sql).get(0);
    ZoneId london = ZoneId.of("Europe/London");

    assertThat(retry.name()).isEqualTo("to");
    assertThat(Instant.ofEpochMilli(retry.from().millis(london))).isEqualTo("2024-07-01T09:00:00Z");
    assertThat(Instant.ofEpochMilli(retry.to().millis(london))).isEqualTo("2024-07-01T12:00:00Z");
    assertThat(Sql.changesQueries("q.sql", sql)).isTrue();
    assertThatThrownBy(() -> Sql.parseQuery("q.sql", sql))
        .hasMessageEndingWith("found RETRY, which is for a query that runs on a server");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "exists",
        "if",
        "replace",
        "retention",
        "retry",
        "set",
        "to",
        "unset",
        "case",
        "when",
        "then",
        "else",
        "end",
        "having",
        "like",
        "escape",
        "true",
        "round",
        "windowstart"
      })
  void parse_keywordsNewerThanStoredQueries_areStillNames(String word) {
    String sql =
        "CREATE STREAM @ AS SELECT AVG(pulse) @ FROM Sensor" + Queries.HOURLY + " WHERE region = @";
    BoundQuery query = Queries.bind(sql.replace("@", word));

    assertThat(query.name()).isEqualTo(word);
    assertThat(query.projection().fields()).endsWith(word);
  }

  @Test
  void parse_setOffsetReset_saysWhereAQueryBegins() {
    assertThat(Sql.parse("q.sql", "SET 'auto.offset.reset'='earliest'"))
        .singleElement()
        .isInstanceOfSatisfying(
            Statement.Ignored.class, set -> assertThat(set.notice()).contains("START_TIME"));
  }

  @Test
  void spelling_quotesAllButPlainWords() {
    assertThat(Stream.of("Zähler", "group", "a`b", "a b", "1a", "a--b").map(Sql::spelling))
        .containsExactly("Zähler", "`group`", "`a``b`", "`a b`", "`1a`", "`a--b`");
  }

  @Test
  void parseQuery_notOneQuery_saysWhatItFound() {
    assertThatThrownBy(() -> Sql.parseQuery("q.sql", "-- empty"))
        .hasMessageEndingWith("no statement");
    assertThatThrownBy(() -> Sql.parseQuery("q.sql", QUERY + ";" + QUERY))
        .hasMessageEndingWith("2 statements");
  }

  @Test
  void parse_hugeInput_isRefusedWithoutExhaustingTheStack() {
    assertThatThrownBy(() -> Sql.parse("q.sql", QUERY + " WHERE " + "(".repeat(50_000)))
        .hasMessageContaining("nested more than 16 deep");
    assertThatThrownBy(
            () -> Sql.parse("q.sql", QUERY + " WHERE " + "NOT ".repeat(20_000) + "a = 1"))
        .hasMessageContaining("the query is longer than");
    assertThatThrownBy(() -> Sql.parse("q.sql", " ".repeat(Sql.MAX_SCRIPT_LENGTH + 1)))
        .hasMessageContaining("the text is longer than");
  }

  @Test
  void bind_longestAndDeepestConditions_fitInAPlan() {
    record Carrier(Condition condition) {}
    Format<Carrier> format = Format.of(FormatId.FILTER, Carrier.class);
    String deep =
        "age = 1 OR age = 2 AND NOT (".repeat(Sql.MAX_NESTING)
            + "age = 1 OR age = 2 AND NOT age NOT BETWEEN 1 AND 2"
            + ")".repeat(Sql.MAX_NESTING);
    for (String where :
        List.of(deep, "NOT ".repeat(9999) + "age = 1", "age = 1" + " OR age = 2".repeat(5000))) {
      Carrier sent = new Carrier(Queries.bind(QUERY + " WHERE " + where).filter());
      assertThat(format.decode(format.encode(sent))).isEqualTo(sent);
    }
  }

  @Test
  void bind_randomlyEditedQueries_failOnlyAsInvalidInput() {
    List<String> words =
        List.of(
            """
            CREATE STREAM q WITH ( EPSILON = 1 , START_TIME = '2020-01-01' , TIME_ZONE = UTC ) AS
            SELECT region , COUNT ( * ) , AVG ( pulse BY mood ) FILTER ( WHERE calm ) AS a ,
            PERCENTILE ( pulse , 0.5 BUCKETS ( 0 , 100 , 200 ) ) , CORR ( pulse , `skin-temp` )
            FROM Sensor BETWEEN 1 AND 9 WINDOW TUMBLING ( SIZE 1 HOUR , GRACE PERIOD 5 SECONDS )
            WHERE NOT age IN ( -1 , 1e2 ) OR plan IS NULL GROUP BY region EMIT FINAL ;
            """
                .split("\\s+"));
    Random random = new Random(1);
    int accepted = 0;
    for (int round = 0; round < 4000; round++) {
      List<String> edited = new ArrayList<>(words);
      int at = random.nextInt(words.size());
      String other = words.get(random.nextInt(words.size()));
      switch (random.nextInt(3)) {
        case 0 -> edited.set(at, other);
        case 1 -> edited.add(at, other);
        default -> edited.subList(at, Math.min(words.size(), at + 1 + random.nextInt(6))).clear();
      }
      try {
        Queries.bind(String.join(" ", edited));
        accepted++;
      } catch (InvalidInputException e) {
        assertThat(e).hasMessageMatching("q\\.sql:1:\\d+: .+");
      }
    }
    assertThat(accepted).isPositive();
  }
}
