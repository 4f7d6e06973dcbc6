package io.zeph.benchmarks.micro;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Token;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

  @ParameterizedTest
  @CsvSource({"NONE, 0", "COUNTS, 1", "COUNTS_AND_COLUMNS, 19"})
  void seal_makesTheMacsThatItNames(SealBenchmark.Macs macs, int count) {
    SealBenchmark benchmark = new SealBenchmark();
    benchmark.encoding = Encoding.FITNESS;
    benchmark.macs = macs;
    benchmark.start();

    assertThat(CipherRecord.FORMAT.decodeTagged(benchmark.seal()).macs()).hasSize(count);
  }

  @Test
  void holderBits_areThoseOfTheAltitudes() {
    assertThat(new CountsBenchmark().holderBits()).isBetween(250L, 325L);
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
