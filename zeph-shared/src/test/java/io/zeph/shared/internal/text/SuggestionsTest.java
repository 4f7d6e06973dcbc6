package io.zeph.shared.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SuggestionsTest {
  private static final List<String> KNOWN = List.of("kwh", "heartrate");

  @ParameterizedTest
  @CsvSource({"khw, kwh", "KWH, kwh", "heart-rate, heartrate", "hartrat, heartrate"})
  void didYouMean_nearName_suggestsIt(String typed, String meant) {
    assertThat(Suggestions.didYouMean(typed, KNOWN)).isEqualTo(" Did you mean " + meant + "?");
  }

  @Test
  void unknown_farName_listsTheKnownOnOneShortLine() {
    assertThat(Suggestions.unknown("key", "a\n" + "z".repeat(10_000), KNOWN))
        .endsWith("Choose from kwh, heartrate.")
        .doesNotContain("\n")
        .hasSizeLessThan(150);
  }
}
