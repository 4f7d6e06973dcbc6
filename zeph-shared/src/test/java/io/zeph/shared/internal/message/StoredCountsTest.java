package io.zeph.shared.internal.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.Words;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoredCountsTest {
  @ParameterizedTest
  @CsvSource({"0, 1", "255, 1", "256, 2", "4294967296, 5", "-1, 8"})
  void highParts_takeTheBytesOfTheLargest_andComeBack(long largest, int bytesEach) {
    SummedCounts counts =
        new SummedCounts(
            Words.wrap(new long[] {-1, 2}), Words.wrap(new long[] {largest, 1}), Bytes.utf8("mac"));

    StoredCounts stored = new StoredCounts(counts);

    assertThat(stored.high().length()).isEqualTo(2 * bytesEach);
    assertThat(stored.upgrade()).isEqualTo(counts);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 9})
  void width_thatDoesNotFit_isRefused(int bytesEach) {
    assertThatThrownBy(
            () -> new StoredCounts(Words.EMPTY, bytesEach, Bytes.of(new byte[9]), Bytes.EMPTY))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
