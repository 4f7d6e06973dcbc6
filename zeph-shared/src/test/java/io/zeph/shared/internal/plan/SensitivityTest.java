package io.zeph.shared.internal.plan;

import static io.zeph.shared.internal.Fixtures.DAY;
import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.Fixtures.SENSOR;
import static io.zeph.shared.internal.Fixtures.attribute;
import static io.zeph.shared.internal.Fixtures.schemaOfX;
import static io.zeph.shared.internal.plan.Plans.map;
import static io.zeph.shared.internal.plan.Plans.whole;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Disclosure.Scope;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.Term;
import java.math.BigInteger;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SensitivityTest {
  private static final long EPSILON_ONE = 1_000_000;

  private static OutputMap all(Schema schema, long window, long epsilon) {
    return map(
        schema,
        Scope.POPULATION,
        window,
        epsilon,
        schema.columns().stream().map(Plans::whole).toArray(Opening[]::new));
  }

  private static List<Double> scales(OutputMap map, long window) {
    return Sensitivity.noiseScales(map, window).stream()
        .map(Sensitivity.NoiseScale::approximately)
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"-5, 100, 105", "-100, 5, 105", "90, 100, 100", "-100, -90, 100"})
  void noiseScales_followTheBoundsOnBothSidesOfZero(int min, int max, double sum) {
    Schema schema = schemaOfX("type: integer, aggregations: var, min: " + min + ", max: " + max);
    assertThat(scales(all(schema, HOUR, 3 * EPSILON_ONE), HOUR))
        .containsExactly(1.0, sum, 10_000.0);
  }

  @Test
  void noiseScales_countTheTicksThatTheWindowHas() {
    Opening buckets = whole(Column.histogram(attribute(SENSOR, "activity"), null));
    assertThat(scales(map(SENSOR, Scope.POPULATION, DAY, EPSILON_ONE, buckets), 25 * HOUR))
        .hasSize(4)
        .containsOnly(2.0 * 60 * 60 * 25);
  }

  @Test
  void range_product_spansEveryCorner() {
    assertThat(
            Term.XY.range(List.of(attribute(SENSOR, "heartrate"), attribute(SENSOR, "altitude"))))
        .isEqualTo(new Term.Range(BigInteger.valueOf(230 * -500), BigInteger.valueOf(230 * 9000)));
  }

  @Test
  void overflow_countsSquaresPopulationWindowAndNoise() {
    Schema schema = schemaOfX("type: integer, min: -1e9, max: 1, aggregations: var");
    assertThat(Sensitivity.overflow(all(schema, HOUR, 0), 9, List.of())).isEmpty();
    assertThat(Sensitivity.overflow(all(schema, HOUR, 0), 10, List.of()).map(OutputMap.Row::term))
        .contains(Term.XX);
    assertThat(Sensitivity.overflow(all(schema, 2 * HOUR, 0), 5, List.of())).isPresent();
    assertThat(Sensitivity.overflow(all(schema, HOUR, EPSILON_ONE), 1, List.of())).isPresent();
    assertThat(
            Sensitivity.overflow(
                all(schema, HOUR, 0), 1, List.of(new Distortion("x", 0, 1L << 56))))
        .isPresent();
    assertThat(
            Sensitivity.overflow(
                all(schema, 2 * HOUR, 0), 1, List.of(new Distortion("x", 1L << 62, 0))))
        .as("each reading is shifted")
        .isPresent();
  }

  @Test
  void ranges_spanAllStreams_andTwoDrawsOfNoise() {
    Schema schema = schemaOfX("type: integer, min: -5, max: 10");

    assertThat(Sensitivity.ranges(all(schema, 2 * HOUR, 0), 3))
        .containsExactly(range(0, 6), range(-30, 60));
    assertThat(Sensitivity.ranges(all(schema, HOUR, 2 * EPSILON_ONE), 3))
        .containsExactly(range(-130, 3 + 130), range(-15 - 15 * 130, 30 + 15 * 130));
  }

  @Test
  void overflow_countsNoiseForEachStreamAndItsTail() {
    Schema schema = schemaOfX("type: integer, min: 0, max: 1e9");

    // 4,612 scales of 2e15 pass 2^63.
    assertThat(Sensitivity.overflow(all(schema, HOUR, 1), 4400, List.of())).isEmpty();
    assertThat(Sensitivity.overflow(all(schema, HOUR, 1), 4500, List.of())).isPresent();
  }

  @Test
  void reach_hasAtMost256Bits() {
    assertThat(new RowSensitivity(1, Bytes.of(new byte[32])).rows()).isOne();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new RowSensitivity(1, Bytes.of(new byte[33])));
  }

  private static Term.Range range(long low, long high) {
    return new Term.Range(BigInteger.valueOf(low), BigInteger.valueOf(high));
  }
}
