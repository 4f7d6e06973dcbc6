package io.zeph.query.internal.sql;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverflowTest {
  private static final Schema WIDE =
      Queries.schema(
          """
          name: Wide
          tick: 1m
          maxEventsPerTick: 10
          streamAttributes:
            - {name: x, type: integer, min: -10000000, max: 5, aggregations: [var]}
          """);

  @Test
  void require_squaresCouldOverflow_namesWhatToLower() {
    // 153 streams of 600 readings of 10^14 stay below 2^63.
    BoundQuery query = Queries.bind("SELECT VAR_POP(x) FROM Wide" + Queries.HOURLY, WIDE);
    assertThatCode(() -> Overflow.require(query, 153)).doesNotThrowAnyException();
    assertThatThrownBy(() -> Overflow.require(query, 154))
        .isInstanceOf(InvalidInputException.class)
        .hasMessage(
            "the sum of squares of x could pass 2^63 in a window of 154 streams; lower the bounds"
                + " or scale of x, maxEventsPerTick (now 10), the window's size (now 1h) or the"
                + " number of streams (BETWEEN 1 AND 153 fits)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"AVG(x) FROM Wide", "VAR_POP(x) FROM Wide GROUP BY STREAM_ID"})
  void require_squaresNotAddedOverStreams_passes(String select) {
    BoundQuery query = Queries.bind("SELECT " + select + Queries.HOURLY, WIDE);
    assertThatCode(() -> Overflow.require(query, 1_000_000)).doesNotThrowAnyException();
  }

  @Test
  void require_noiseCouldOverflow_namesEpsilon() {
    BoundQuery query =
        Queries.bind("SELECT SUM(x) FROM Wide WITH (EPSILON = 1e-6)" + Queries.HOURLY, WIDE);
    assertThatThrownBy(() -> Overflow.require(query, 2000)).hasMessageContaining("higher EPSILON");
  }
}
