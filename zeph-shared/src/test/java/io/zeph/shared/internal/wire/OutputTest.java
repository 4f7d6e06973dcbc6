package io.zeph.shared.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 31, 32, 683, 20_000})
  void close_afterAnyMessage_leavesNothingForTheNext(int words) {
    long[] ones = new long[words];
    Arrays.fill(ones, -1);
    try (Output first = new Output()) {
      first.writeWords(ones);
    }
    try (Output next = new Output()) {
      assertThat(next.toArray(8 * words + 4)).containsOnly(0);
    }
  }

  @Test
  void write_whileAnotherIsOpen_keepsThemApart() {
    try (Output outer = new Output()) {
      outer.writeLong(1);
      try (Output inner = new Output()) {
        inner.writeLong(2);
      }
      assertThat(outer.toArray(0)).containsExactly(2);
    }
  }
}
