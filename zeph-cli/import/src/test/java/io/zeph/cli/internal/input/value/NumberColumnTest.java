package io.zeph.cli.internal.input.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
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
    assertThat(column(separator, integer, cell, other).normalize(cell, separator))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          , | false | 1,234 | 7
          ; | false | 1.234 | 0,5
          ; | true  | 1.000 | 7
          ; | false | 1.234 | 987
          ; | true  | 1,000 | 987
          ; | false | 1,234 | 0.5
          """)
  void normalize_twoReadingsRemain_refusedWithoutTheValue(
      char separator, boolean integer, String cell, String other) {
    assertThatThrownBy(() -> column(separator, integer, cell, other).normalize(cell, separator))
        .hasMessageContainingAll("kwh is ambiguous", "--decimal-mark")
        .hasMessageNotContaining(cell);
  }

  @ParameterizedTest
  @CsvSource({"POINT, 1234, 1.234", "COMMA, 1.234, 1234"})
  void normalize_givenMark_settlesBoth(NumberColumn.Mark mark, String comma, String point) {
    NumberColumn column = new NumberColumn("kwh", false, new NumberColumn.Convention(mark));
    assertThat(column.normalize("1,234", ';')).isEqualTo(comma);
    assertThat(column.normalize("1.234", ';')).isEqualTo(point);
  }

  @Test
  void normalize_decimalCommaInAnotherColumn_makesAPointAmbiguous() {
    NumberColumn.Convention file = new NumberColumn.Convention(null);
    new NumberColumn("gas", false, file).observe("0,5", '\t');
    assertThatThrownBy(() -> new NumberColumn("kwh", false, file).normalize("1.234", '\t'))
        .hasMessageContaining("kwh is ambiguous");
  }

  private static NumberColumn column(char separator, boolean integer, String... cells) {
    NumberColumn column = new NumberColumn("kwh", integer, new NumberColumn.Convention(null));
    Arrays.stream(cells).forEach(cell -> column.observe(cell, separator));
    return column;
  }
}
