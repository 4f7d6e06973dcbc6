package io.zeph.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A target that refuses even its valid inputs would fuzz nothing. */
class FuzzSeedsTest {
  static Stream<String> targets() {
    return Fuzzer.TARGETS.keySet().stream().sorted();
  }

  @ParameterizedTest
  @MethodSource("targets")
  void run_eachSeed_isAccepted(String name, @TempDir Path scratch) throws IOException {
    assumeFalse(name.matches("jni|.*-server") && Boolean.getBoolean("native.skip"));
    FuzzTarget target = Fuzzer.TARGETS.get(name).apply(scratch);
    List<byte[]> seeds = target.seeds();
    assertThat(seeds).hasSizeGreaterThan(3);
    for (int i = 0; i < seeds.size(); i++) {
      assertThat(target.run(seeds.get(i))).as("seed %d", i).isTrue();
    }
  }
}
