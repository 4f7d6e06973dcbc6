package io.zeph.query.internal.result;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.query.internal.sql.Binder;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.query.internal.sql.Queries;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The upper end of a histogram that has a bucket for each value. */
class TopValuesTest {
  private static final Schema SCHEMA =
      Queries.schema(
          """
          name: M
          tick: 1h
          bucketPerValue: true
          streamAttributes:
            - {name: x, type: integer, min: 1, max: 5, aggregations: [hist], buckets: {width: 1}}
          """);
  private static final List<Map<String, Integer>> READINGS =
      Stream.of(2, 5, 2, 4, 2, 5).map(x -> Map.of("x", x)).toList();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TOPK(x, 3)                       | [5,5,4]
          TOPK(x, 9)                       | [5,5,4,2,2,2]
          MOST_FREQUENT(x, 2)              | [2,5]
          PERCENTILE(x, 1)                 | 5
          MAX(x)                           | 5
          HISTOGRAM(x)                     | [0,3,0,1,2]
          HISTOGRAM(x BUCKETS (1, 3, 5))   | [3,3]
          HISTOGRAM(x BUCKETS (1, 5, 6))   | [4,2]
          COUNT()                          | 6
          """)
  void statistic_tellsTheMaximumFromItsNeighbour(String call, String expected) {
    assertThat(value(Queries.bind(select(call), SCHEMA))).isEqualTo(expected);
  }

  @Test
  void topK_keepsTheMeaningThatItWasLaunchedWith() {
    String sql = select("TOPK(x, 2)");
    BoundQuery launched = Queries.bind(sql, SCHEMA);

    assertThat(value(Binder.bindStored(sql, SCHEMA))).as("stored by 0.1.0").isEqualTo("[2,5]");
    assertThat(value(Binder.bindStored(launched.sql(), SCHEMA))).isEqualTo("[5,5]");
    assertThat(Queries.bind(launched.sql(), SCHEMA)).isEqualTo(launched);
  }

  private static String select(String call) {
    return "SELECT " + call + " AS v FROM M" + Queries.HOURLY;
  }

  private static String value(BoundQuery query) {
    return Queries.row(query, READINGS).text("v");
  }
}
