package io.zeph.shared.internal;

import static io.zeph.shared.internal.Fixtures.EXAMPLES;
import static io.zeph.shared.internal.Fixtures.METER;
import static io.zeph.shared.internal.Fixtures.example;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.policyfile.PolicyWriter;
import io.zeph.shared.internal.schema.Metadata;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.PolicyOption;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ExamplesTest {
  static List<Path> policies() throws IOException {
    try (Stream<Path> files = Files.walk(EXAMPLES, 2)) {
      return files
          .filter(file -> file.getFileName().toString().matches("policy.*\\.yaml"))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("policies")
  void policy_loadsAndSurvivesWriting(Path file) {
    Schema schema = example(file.getParent().getFileName().toString());
    Policy policy = PolicyParser.parse(file.toString(), TextFiles.read(file), schema).policy();
    assertThat(PolicyParser.parse("written", PolicyWriter.yaml(policy, schema), schema).policy())
        .isEqualTo(policy);
  }

  @Test
  void smartMeter_offersEachOptionThatNeedsNoSensor() {
    assertThat(METER.options())
        .extracting(PolicyOption::kind)
        .hasSameElementsAs(EnumSet.complementOf(EnumSet.of(OptionKind.PROVED)));
  }

  @ParameterizedTest
  @CsvSource({
    "smart-meter, london-smart-meters, 96034, 19685391",
    "fitbit, fitbit-calories, 22099, 2152150"
  })
  void schema_encodesEveryRealReading(String example, String dataset, long count, long sum)
      throws IOException {
    ReadingEncoder encoder = new ReadingEncoder(example(example));
    EncodedReading reading = encoder.newReading();
    long[] vector = new long[encoder.width()];
    for (String[] row : rows(dataset, "readings.csv")) {
      reading.set(0, row[2]);
      encoder.add(reading, vector);
    }
    assertThat(vector).startsWith(count, sum);
    assertThat(Arrays.stream(vector).skip(3).sum()).as("all buckets").isEqualTo(count);
  }

  @Test
  void smartMeter_acceptsEveryRealHome() throws IOException {
    assertThat(rows("london-smart-meters", "homes.csv"))
        .map(row -> Map.of("tariff", row[1], "acorn", row[2]))
        .hasSize(143)
        .allSatisfy(home -> assertThat(Metadata.validate(METER, home)).isEqualTo(home));
  }

  private static List<String[]> rows(String dataset, String file) throws IOException {
    String folder = System.getenv("ZEPH_DATASETS");
    assumeTrue(folder != null && !folder.isEmpty(), "ZEPH_DATASETS is not set");
    return Files.readAllLines(Path.of(folder, dataset, file)).stream()
        .skip(1)
        .map(line -> line.split(",", -1))
        .toList();
  }
}
