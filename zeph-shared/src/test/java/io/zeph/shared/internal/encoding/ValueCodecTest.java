package io.zeph.shared.internal.encoding;

import static io.zeph.shared.internal.Fixtures.assertInvalid;
import static io.zeph.shared.internal.Fixtures.attribute;
import static io.zeph.shared.internal.Fixtures.schemaOfX;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ValueCodecTest {
  private static final String DECIMAL = "type: decimal, scale: 3, min: -5, max: 20";
  private final ValueCodec rejecting = codec(DECIMAL);
  private final ValueCodec clamping = codec(DECIMAL + ", outOfRange: clamp");

  private static ValueCodec codec(String keys) {
    return new ValueCodec(attribute(schemaOfX(keys), "x"));
  }

  @ParameterizedTest
  @CsvSource({
    "1.1670001, 1167",
    "0.0005, 0",
    "0.0015, 2",
    "0.0025, 2",
    "-0.0025, -2",
    "0.00051, 1",
    "+.5, 500",
    "1.5E1, 15000",
    "20.0004, 20000",
    "-5, -5000",
    "1e-99999999999, 0",
    "0e99999999999, 0"
  })
  void encode_textDoubleAndFloat_roundHalfToEven(String text, long encoded) {
    assertThat(rejecting.encode(text)).isEqualTo(encoded);
    assertThat(rejecting.encode(Double.valueOf(text))).isEqualTo(encoded);
    assertThat(rejecting.encode(Float.valueOf(text))).isEqualTo(encoded);
  }

  @Test
  void unboundedDouble_agreesWithExactRounding() {
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      double value =
          BigDecimal.valueOf(random.nextLong() >> (14 + random.nextInt(49)), 4).doubleValue();
      BigDecimal exact = BigDecimal.valueOf(value).setScale(3, RoundingMode.HALF_EVEN);
      assertThat(rejecting.unboundedDouble(value))
          .isEqualTo(exact.unscaledValue().longValueExact());
    }
  }

  static Stream<Object> tooLarge() {
    return Stream.of(
        "20.001",
        21,
        Long.MAX_VALUE,
        1L << 61,
        1e300,
        Double.POSITIVE_INFINITY,
        "9999999999999999",
        "1e99999999999",
        new BigDecimal("1e2000000000"),
        BigInteger.TEN.pow(30));
  }

  @ParameterizedTest
  @MethodSource("tooLarge")
  void encode_outOfRange_isRejectedOrClampedAsDeclared(Object value) {
    assertInvalid(() -> rejecting.encode(value)).hasMessage("x is outside its range of -5 to 20");
    assertThat(clamping.encode(value)).isEqualTo(20_000);
    assertThat(clamping.encode("-" + value)).isEqualTo(-5_000);
  }

  static Stream<Object> noNumbers() {
    return Stream.of(
        Double.NaN,
        Float.NaN,
        "NaN",
        "",
        "1,5",
        "0x10",
        "1f",
        "1".repeat(500),
        true,
        Instant.EPOCH);
  }

  @ParameterizedTest
  @MethodSource("noNumbers")
  void encode_noNumber_isRejectedEvenWhenClamping(Object value) {
    assertInvalid(() -> clamping.encode(value)).hasMessage("x is not a number").hasNoCause();
  }

  @Test
  void encode_integer_takesOnlyWholeNumbers() {
    ValueCodec codec = codec("type: integer, min: 0, max: 100");
    assertThat(List.<Object>of("81.0", 81.0, "8.1e1", (short) 81))
        .map(codec::encode)
        .containsOnly(81L);
    for (Object value : List.of("81.5", 81.0001, "1e-9")) {
      assertInvalid(() -> codec.encode(value)).hasMessage("x is not a whole number");
    }
  }

  @Test
  void encode_booleansAndSymbols() {
    ValueCodec truth = codec("type: boolean");
    assertThat(List.<Object>of(true, "TRUE", "yes", 1, false, "0"))
        .map(truth::encode)
        .containsExactly(1L, 1L, 1L, 1L, 0L, 0L);
    assertInvalid(() -> truth.encode(2)).hasMessage("x is neither true nor false");
    ValueCodec symbols = codec("type: enum, symbols: [days, ab, AB, 7]");
    assertThat(List.<Object>of(TimeUnit.DAYS, " ab ", "AB", 7))
        .map(symbols::encode)
        .containsExactly(0L, 1L, 2L, 3L);
    assertInvalid(() -> symbols.encode("Ab"))
        .hasMessage("x is not one of its symbols in the schema");
    assertThat(List.of(truth.format(1), symbols.format(2), rejecting.format(-1500)))
        .containsExactly("true", "AB", "-1.5");
  }
}
