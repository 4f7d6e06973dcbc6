package io.zeph.benchmarks.micro;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Token;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The benchmarks do the work that their names claim. */
class WorkloadsTest {
  @Test
  void fitness_has683ValuesIn18Columns() {
    assertThat(Encoding.FITNESS.schema().width()).isEqualTo(683);
    assertThat(Encoding.FITNESS.schema().columns()).hasSize(18);
  }

  @ParameterizedTest
  @EnumSource(Encoding.class)
  void seal_eachCall_closesOneLiveTick(Encoding encoding) {
    SealBenchmark benchmark = new SealBenchmark();
    benchmark.encoding = encoding;
    benchmark.start();
    for (int calls = 1; calls <= 3; calls++) {
      CipherRecord record = CipherRecord.FORMAT.decodeTagged(benchmark.seal());
      assertThat(record.head().live()).isEqualTo(calls);
      assertThat(record.head().node().tick()).isEqualTo(record.tail().node().tick() + 1);
      assertThat(record.values().length()).isEqualTo(encoding.schema().width());
    }
  }

  @Test
  void token_eachCall_opensEveryValueOfTheNextWindow() {
    TokenBenchmark benchmark = new TokenBenchmark();
    Token first = Token.FORMAT.decodeTagged(benchmark.token().toArray());
    Token second = Token.FORMAT.decodeTagged(benchmark.token().toArray());
    assertThat(second.windowStart()).isEqualTo(first.windowStart() + 1000);
    assertThat(second.values().array()).hasSize(683).doesNotContain(first.values().array());
  }
}
