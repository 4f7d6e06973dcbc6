package io.zeph.shared.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "10s, 10000, 10s",
    "30m, 1800000, 30m",
    "1hr, 3600000, 1h",
    "24 Hours, 86400000, 1d",
    "1.5h, 5400000, 90m",
    "250ms, 250, 250ms",
    "0m, 0, 0s"
  })
  void parseAndFormat_agree(String text, long millis, String formatted) {
    assertThat(Durations.parse(text)).hasValue(millis);
    assertThat(Durations.format(millis)).isEqualTo(formatted);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "10", "h", "-1h", "1M", "1y", "0.5ms", "1.000s", "999999999999999999d"})
  void parse_noDuration_isEmpty(String text) {
    assertThat(Durations.parse(text)).isEmpty();
  }
}
