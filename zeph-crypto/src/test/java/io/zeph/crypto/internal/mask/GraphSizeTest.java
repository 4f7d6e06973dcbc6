package io.zeph.crypto.internal.mask;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.MathContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GraphSizeTest {
  @ParameterizedTest
  @CsvSource({
    "0,0,0",
    "1,0,0",
    "2,0,0",
    "30,0,0",
    "50,1,1",
    "150,2,2",
    "500,4,3",
    "600,4,4",
    "1000,5,4",
    "2500,6,6",
    "5000,7,7",
    "50000,10,10"
  })
  void bits_protocolsTable_matches(int g, int atSeven, int atNine) {
    assertThat(GraphSize.bits(g, 7)).isEqualTo(atSeven);
    assertThat(GraphSize.bits(g, 9)).isEqualTo(atNine);
  }

  @Test
  void bits_smallPopulations_equalTheWholeSumInDecimals() {
    for (int g = 2; g <= 260; g += 3) {
      int expected = 0;
      while (failureBound(g, expected + 1).compareTo(new BigDecimal("1e-9")) <= 0) {
        expected++;
      }
      assertThat(GraphSize.bits(g, 9)).as("g = %d", g).isEqualTo(expected);
    }
  }

  @Test
  void fewestControllers_largeHostAndLoneOwner_forcesTheClique() {
    int g = GraphSize.fewestControllers(new int[] {1, 10_000}, 5_000);
    assertThat(g).isEqualTo(1);
    assertThat(GraphSize.bits(g, 9)).isZero();
  }

  @Test
  void fewestControllers_takesTheLargestFirst() {
    assertThat(GraphSize.fewestControllers(new int[] {1, 5, 1, 3}, 8)).isEqualTo(2);
    assertThat(GraphSize.fewestControllers(new int[] {1, 5, 1, 3}, 9)).isEqualTo(3);
    assertThatThrownBy(() -> GraphSize.fewestControllers(new int[] {1, 5}, 7))
        .hasMessageContaining("fewer than 7");
  }

  private static BigDecimal failureBound(int g, int bits) {
    MathContext digits = MathContext.DECIMAL128;
    BigDecimal noEdge = BigDecimal.ONE.subtract(new BigDecimal("0.5").pow(bits));
    BigDecimal binomial = BigDecimal.ONE;
    BigDecimal sum = BigDecimal.ZERO;
    for (int j = 1; j <= g / 2; j++) {
      binomial = binomial.multiply(BigDecimal.valueOf(g - j + 1)).divide(new BigDecimal(j), digits);
      sum = sum.add(binomial.multiply(noEdge.pow(j * (g - j), digits)), digits);
    }
    return sum.multiply(BigDecimal.valueOf((128 / bits) << bits));
  }
}
