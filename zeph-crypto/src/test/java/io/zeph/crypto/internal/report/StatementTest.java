package io.zeph.crypto.internal.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import org.junit.jupiter.api.Test;

class StatementTest {
  private final ProofStatement.Builder builder = ProofStatement.builder();
  private final Linear x = builder.slot(Bytes.utf8("x"));

  @Test
  void linear_arithmetic_isExact() {
    Linear sum = x.times(3).plus(Linear.constant(4));

    assertThat(sum.times(2).minus(x.times(6))).isEqualTo(Linear.constant(8));
    assertThatThrownBy(() -> sum.times(Long.MAX_VALUE / 3)).isInstanceOf(ArithmeticException.class);
    assertThatThrownBy(() -> x.times(Long.MAX_VALUE).plus(x))
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void builder_repeatedLabelOrForeignVariableOrNegativeBound_throws() {
    assertThatIllegalArgumentException().isThrownBy(() -> builder.slot(Bytes.utf8("x")));
    assertThatIllegalArgumentException().isThrownBy(() -> ProofStatement.builder().requireZero(x));
    assertThatIllegalArgumentException().isThrownBy(() -> builder.requireWithin(x, -1));
  }

  @Test
  void build_oneSlotTooMany_throws() {
    for (int i = 1; i < ProofStatement.MAX_SLOTS; i++) {
      builder.slot(Bytes.utf8("slot " + i));
    }
    assertThat(builder.build().labels())
        .hasSize(ProofStatement.MAX_SLOTS)
        .startsWith(Bytes.utf8("x"));

    builder.slot(Bytes.utf8("last"));
    assertThatIllegalArgumentException()
        .isThrownBy(builder::build)
        .withMessage("a report would have 1025 values, but can have at most 1024");
  }
}
