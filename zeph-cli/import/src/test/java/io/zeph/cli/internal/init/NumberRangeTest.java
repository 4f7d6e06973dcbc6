package io.zeph.cli.internal.init;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NumberRangeTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0, 0, 1",
    "42 948, 0, 0, 2000",
    "-3.5 21.25, 2, -10, 50",
    "-80 -30, 0, -200, 1",
    "0.089999996 1.1670001 0.30000000000000004, 3, 0, 5",
    "12345.678 1000000.1, 3, 0, 5000000",
    "0.3333333333333333, 6, 0, 1",
    "1.5e-9, 10, 0, 0.000000005",
    "1e-900, 6, 0, 1",
    "9999999999.123456, 1, 0, 20000000000"
  })
  void scaleKeepsTheTrueDigits_andBoundsAreRoundAndFar(
      String values, int scale, String min, String max) {
    NumberRange range = new NumberRange();
    Stream.of(values.split(" ")).map(BigDecimal::new).forEach(range::add);

    assertThat(range.scale(NumberRange.MAX_DIGITS)).isEqualTo(scale);
    assertThat(range.min(scale).toPlainString()).isEqualTo(min);
    assertThat(range.max(scale).toPlainString()).isEqualTo(max);
  }
}
