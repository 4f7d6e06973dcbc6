package io.zeph.cli.internal.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NumberColumnTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ; | false | 1,234      | 7        | 1.234
          ; | false | 1.234      | 7        | 1.234
          ; | false | 1.234      | 0.5      | 1.234
          ; | false | 1.234      | 1.234,5  | 1234
          ; | false | -1.234,5   | 7        | -1234.5
          ; | false | 1,5E-3     | 7        | 1.5E-3
          ; | false | 1 234,5    | 7        | 1234.5
          ; | false | 1'234.5    | 7        | 1234.5
          , | false | 0,123      | 7        | 0.123
          , | false | 1,234      | 0,5      | 1.234
          , | false | 1,234      | 0.5      | 1234
          , | false | 1,234,567  | 7        | 1234567
          , | true  | 1,234      | 7        | 1234
          , | false | 1,2,3      | 7        | 1,2,3
          """)
  void normalize_spellingThatTheColumnSettles_givesAPlainNumber(
      char separator, boolean integer, String cell, String other, String expected) {
    assertThat(column(separator, integer, cell, other).normalize(cell)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          , | false | 1,234 | 7
          ; | false | 1.234 | 0,5
          ; | true  | 1.000 | 7
          """)
  void normalize_twoReadingsRemain_refusedWithoutTheValue(
      char separator, boolean integer, String cell, String other) {
    assertThatThrownBy(() -> column(separator, integer, cell, other).normalize(cell))
        .hasMessageContaining("kwh is ambiguous")
        .hasMessageNotContaining(cell);
  }

  private static NumberColumn column(char separator, boolean integer, String... cells) {
    NumberColumn column = new NumberColumn("kwh", integer, separator);
    Arrays.stream(cells).forEach(column::observe);
    return column;
  }
}
