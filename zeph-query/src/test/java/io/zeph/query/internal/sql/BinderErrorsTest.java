package io.zeph.query.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BinderErrorsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          AVG(^puls)                      | unknown attribute 'puls'. Did you mean pulse?
          ^regoin, AVG(pulse)             | Did you mean region?
          ^MEDAIN(pulse)                  | unknown function 'MEDAIN'. Did you mean MEDIAN?
          AVG(^age)                       | age is metadata
          SUM(^mood)                      | mood is an enum
          RANGE(^worn)                    | RANGE needs a number
          SUM(^*)                         | SUM needs an attribute's name
          ^VAR_POP(`skin-temp`)           | skin-temp needs var in its aggregations
          ^MAX(`skin-temp`)               | skin-temp needs hist in its aggregations
          ^AVG(pulse BY worn)             | pulse needs by: [worn]
          ^SUM(worn) FILTER (WHERE calm)  | worn needs where: [calm]
          ^CORR(pulse, worn)              | pulse needs pairedWith: [worn]
          SUM(pulse) FILTER (WHERE ^clam) | Did you mean calm?
          CORR(pulse, worn) ^FILTER (WHERE calm) | takes no FILTER
          MEDIAN(pulse BY ^mood)          | takes no BY
          AVG(pulse ^BUCKETS WIDTH 100)   | takes no BUCKETS
          ^PERCENTILE(pulse)              | write PERCENTILE(attribute, fraction)
          PERCENTILE(pulse, ^95)          | a fraction from 0 to 1
          PERCENTILE(pulse, ^1e-999999999) | too many digits
          TOPK(^mood, 2)                  | use MOST_FREQUENT
          TOPK(pulse, ^1001)              | k is at most 1000
          ^LATEST_BY_OFFSET(pulse)        | no first or last value
          SUM(^t.pulse)                   | only Sensor can stand before the dot
          ^SUM()                          | write SUM(attribute)
          TOPK(mood, ^0)                  | k must be a whole number
          HIST(pulse BUCKETS (0, ^60, 200)) | pulse has no edge at 60; take 50 or 100
          HIST(pulse ^BUCKETS (50, 200))  | must begin with 0 and end with 200
          HIST(pulse BUCKETS (0, 100, ^50, 200)) | must ascend
          HIST(pulse BUCKETS WIDTH ^0)    | must be above 0
          HIST(mood ^BUCKETS WIDTH 2)     | only the buckets of numbers
          ^COUNT(*)                       | write COUNT(pulse), COUNT(`skin-temp`), COUNT(mood) or COUNT(worn)
          AVG(`skin-temp`), ^COUNT(*)     | write COUNT(`skin-temp`)
          AVG(pulse), ^pulse              | single readings do not mix with statistics
          COUNT(*), ^*, SUM(pulse)        | single readings do not mix with statistics
          ^region, AVG(pulse)             | add it to GROUP BY
          ^region                         | neither a statistic nor a stream attribute
          ^PSEUDONYM(region), AVG(pulse)  | add GROUP BY STREAM_ID
          PSEUDONYM(^pulse)               | pulse is encrypted
          AVG(^skin-temp)                             | a name with a hyphen in backquotes
          ^skin-temp                                  | a name with a hyphen in backquotes
          SUM(^pulse * 2)                             | compute with its result instead
          SUM(^SUM(pulse))                            | needs an attribute's name
          SUM(^CASE WHEN worn THEN 1 END)             | use FILTER (WHERE name)
          SUM(pulse) + ^pulse                         | single readings do not mix with statistics
          SUM(pulse) * ^age                           | add it to GROUP BY
          SUM(pulse) ^2                               | an operator or a comma is missing
          SUM(pulse) ^+ 'a'                           | '+' needs a number, not a text
          ^-MODE(mood)                                | '-' needs a number, not a text
          ABS(^MODE(worn))                            | ABS needs a number, not a condition
          ^ROUN(AVG(pulse))                           | Did you mean ROUND?
          ^ROUND()                                    | write ROUND(number, decimals)
          ROUND(AVG(pulse), ^0.5)                     | a whole number of decimals
          ROUND(AVG(pulse), ^COUNT(pulse))            | needs a number here
          ABS(SUM(pulse)) ^FILTER (WHERE calm)        | takes no FILTER
          COALESCE(^AVG(pulse), 'none')               | gives a number or a text
          COALESCE(^*)                                | only COUNT takes *
          CASE WHEN ^SUM(pulse) THEN 1 END            | WHEN needs a condition
          ^CASE WHEN TRUE THEN SUM(pulse) ELSE 'a' END | gives a number or a text
          SUM(pulse), ^NULL                           | always NULL
          SUM(pulse) = ^'1'                           | a number cannot be compared with a text
          MODE(mood) = ^'gald'                        | Did you mean glad?
          MODE(mood) > ^'sad'                         | have no order
          ^SUM(pulse) LIKE '1%'                       | LIKE needs a text
          SUM(pulse) * 1e-20 ^* 1e-20                 | ROUND a factor
          SUM(pulse) * ^1e39                          | at most 38 digits
          SUM(pulse)[^1]                              | a statistic that is an array
          HIST(pulse)[^0]                             | 1 for the first entry
          ^TOPK(pulse, 2) * 2                         | take one entry
          ^HIST(pulse) / HIST(mood)                   | different buckets
          SUM(pulse), ^PSEUDONYM(region) = 'a'        | select it on its own
          pulse, ^WINDOWSTART                         | a single reading has no window
          SUM(pulse), ^WINDOWSTART()                  | without parentheses
          ^1 + 1                                      | neither a statistic nor a stream attribute
          ^AVG(pulse) AS status           | already have a field 'status'
          AVG(pulse) a, ^SUM(pulse) A     | already have a field 'A'
          """)
  void bind_badSelectList_namesPlaceAndCause(String selectList, String cause) {
    assertRefused("SELECT " + selectList + " FROM Sensor" + Queries.HOURLY, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          WHERE ^pulse > 60                   | pulse is encrypted; use FILTER
          WHERE plan = ^'por'                 | unknown plan 'por'. Did you mean pro?
          WHERE plan > ^basic                 | have no order
          WHERE age = ^1.5                    | whole numbers
          WHERE age = ^old                    | expected a number, not 'old'
          WHERE region > ^9                   | region is text
          WHERE region = ^plan                | cannot be compared with each other
          WHERE age = 1 ^WHERE age = 2        | a second WHERE clause
          WHERE ^WINDOWSTART > 5              | START_TIME
          WHERE ^age LIKE '1%'                        | use BETWEEN
          WHERE region LIKE ^'a!' ESCAPE '!'          | ends with its escape character
          WHERE region LIKE 'a' ESCAPE ^'!!'          | ESCAPE takes one character
          HAVING ^SUM(pulse)                          | HAVING needs a condition
          HAVING ^pulse > 1                           | write a statistic like AVG(pulse)
          HAVING ^region = 'a'                        | add it to GROUP BY
          HAVING ^HIST(pulse) > 1                     | has a value for each bucket
          HAVING WINDOWEND > ^'noon'                  | must be a time like
          HAVING TRUE ^HAVING FALSE                   | a second HAVING clause
          WITH (FILTERED_ROWS = ^'MARK')              | only HAVING filters rows
          HAVING TRUE WITH (FILTERED_ROWS = ^'KEEP')  | write FILTERED_ROWS = 'MARK'
          WITH (^PARTITIONS = 3)              | name it in KAFKA_TOPIC
          GROUP BY ^mood                      | write AVG(x BY mood)
          WITH (LATE_PERIOD = ^'soon')        | LATE_PERIOD must be a duration like
          WITH (LATE_PERIOD = ^'-1d')         | LATE_PERIOD must be a duration like
          WITH (LATE_PERIOD = ^2)             | LATE_PERIOD must be a duration like
          WITH (LATE_PERIOD = ^'3661d')       | from '0s' to '3660d'
          WITH (^EPSILOM = 1)                 | Did you mean EPSILON?
          WITH (EPSILON = ^0)                 | EPSILON must be above 0
          WITH (EPSILON = ^-1)                | EPSILON must be above 0
          WITH (EPSILON = ^0.0000001)         | at most 6 decimals
          WITH (EPSILON = 1, ^EPSILON = 2)    | EPSILON is set twice
          WITH (EPSILON = ^1) GROUP BY STREAM_ID | each row comes from one stream
          WITH (TIME_ZONE = ^'Europe/Lodnon') | Did you mean Europe/London?
          WITH (TIME_ZONE = ^'Asia/Kathmandu') | not a multiple of the schema's tick of 30m
          WITH (START_TIME = ^'01/02/2020')   | must be a time like
          WITH (START_TIME = ^'2020-02-30')   | must be a time like
          WITH (START_TIME = ^'1969-01-01')   | between the years 1970 and 9999
          WITH (START_TIME = '2020-01-01T00:10', END_TIME = ^'2020-01-01T01:30') | no whole window
          WITH (KAFKA_TOPIC = ^'a b')         | a topic's name
          WITH (KAFKA_TOPIC = ^'__consumer_offsets') | a topic's name
          WITH (VALUE_FORMAT = ^'CSV')        | Choose from JSON, AVRO
          """)
  void bind_badClause_namesPlaceAndCause(String clause, String cause) {
    assertRefused("SELECT AVG(pulse) FROM Sensor" + Queries.HOURLY + " " + clause, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT pulse FROM Sensor ^HAVING pulse > 1 | HAVING chooses rows of statistics
          SELECT SUM(pulse) total FROM Sensor HAVING ^totl > 1 | Did you mean total?
          ^SELECT pulse                                          | needs FROM
          SELECT pulse FROM ^Sensors                             | Did you mean Sensor?
          SELECT AVG(pulse) ^FROM Sensor                         | statistics need a window
          SELECT pulse FROM Sensor WINDOW TUMBLING (SIZE ^45 MINUTES) | multiple of the schema's tick of 30m
          SELECT pulse FROM Sensor WINDOW TUMBLING (SIZE ^0 HOURS) | from 1ms to 3660d
          SELECT pulse FROM Sensor WINDOW TUMBLING (SIZE 1 ^MONHT) | DAYS, WEEKS, MONTHS, QUARTERS, YEARS
          SELECT pulse FROM Sensor WINDOW TUMBLING (SIZE ^1.5 MONTHS) | whole number from 1 to 120 before MONTHS
          SELECT pulse FROM Sensor WINDOW TUMBLING (SIZE ^11 YEARS) | whole number from 1 to 10 before YEARS
          SELECT pulse FROM Sensor WINDOW TUMBLING (SIZE ^0 WEEKS) | from 1 to 522
          SELECT pulse FROM Sensor WINDOW TUMBLING (SIZE 1 DAY, OFFSET ^24 HOURS) | less than the window's size, 1d
          SELECT pulse FROM Sensor WINDOW TUMBLING (SIZE 1 MONTH, OFFSET ^28 DAYS) | counts back from the first
          SELECT pulse FROM Sensor WINDOW TUMBLING (SIZE 90 DAYS, OFFSET ^1 MONTH) | write the OFFSET in DAYS
          SELECT pulse FROM Sensor WINDOW TUMBLING (SIZE 1 DAY, OFFSET ^1 MILLISECOND) | make it a multiple of the schema's tick
          SELECT pulse FROM Sensor WINDOW TUMBLING (SIZE 1 DAY OFFSET 1 HOUR, ^OFFSET 2 HOURS) | a second OFFSET
          SELECT pulse FROM Sensor WINDOW TUMBLING (SIZE 1 YEAR, GRACE PERIOD 1 ^WEEK) | write this in DAYS
          SELECT pulse FROM Sensor BETWEEN 9 AND ^8              | below the lower bound
          SELECT pulse FROM Sensor BETWEEN ^2 AND 8              | the lower bound must be 1
          CREATE STREAM q ^(a, b) AS SELECT pulse FROM Sensor    | the list has 2 names
          """)
  void bind_badQuery_namesPlaceAndCause(String sql, String cause) {
    assertRefused(sql, cause);
  }

  @Test
  void bind_laterQueryOfAScript_countsPlacesFromTheScript() {
    List<Statement> script =
        Sql.parse("all.sql", "\r\nSHOW STREAMS; SELECT x FROM Sensor; SELECT pulse\r\n FROM y");
    assertThatThrownBy(() -> Binder.bind((Statement.Query) script.get(1), List.of(Queries.SENSOR)))
        .hasMessageStartingWith("all.sql:2:22: ");
    assertThatThrownBy(() -> Binder.bind((Statement.Query) script.get(2), List.of()))
        .hasMessage("all.sql:3:7: unknown schema 'y'. There are none.");
  }

  @Test
  void bind_attributeNamedAsAFieldOfEveryRow_worksAsAdvised() {
    Schema schema =
        Queries.schema(
            """
            name: M
            tick: 1h
            metadataAttributes: [{name: status, type: string}]
            streamAttributes: [{name: time, type: integer, min: 0, max: 9}]
            """);
    String rest = "SUM(time) AS total FROM M" + Queries.HOURLY + " GROUP BY ";

    assertThatThrownBy(() -> Queries.bind("SELECT " + rest + "status", schema))
        .hasMessageEndingWith("add status AS my_status to the select list");
    assertThatThrownBy(() -> Queries.bind("SELECT m.* FROM M", schema))
        .hasMessageEndingWith("in place of *, with time AS my_time");
    for (String group : List.of("status", "my_status")) {
      BoundQuery query = Queries.bind("SELECT status AS my_status, " + rest + group, schema);
      assertThat(query.groupBy()).containsExactly("status");
      assertThat(query.projection().fields()).endsWith("my_status", "total");
    }
  }

  /** A caret in the query marks the place that the error must name. */
  private static void assertRefused(String marked, String cause) {
    assertThatThrownBy(() -> Queries.bind(marked.replace("^", "")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith("q.sql:1:" + (marked.indexOf('^') + 1) + ": ")
        .hasMessageContaining(cause);
  }
}
