package io.zeph.cli.internal.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RowPrinterTest {
  private static final List<String> FIELDS = List.of("status", "reason", "name", "total", "shape");
  private static final String RELEASED =
      "{\"status\":\"released\",\"name\":\"a\",\"total\":9007199254740993.100,\"shape\":[1,2]}";
  private static final String WITHHELD = "{\"status\":\"withheld\",\"reason\":\"token_missing\"}";

  @Test
  void jsonl_anyRow_keepsEveryDigit() {
    assertThat(print(OutputFormat.JSONL, RELEASED, WITHHELD))
        .isEqualTo(RELEASED + "\n" + WITHHELD + "\n");
  }

  @Test
  void csv_absentFieldsAndArrays_keepTheirColumns() {
    assertThat(print(OutputFormat.CSV, RELEASED, WITHHELD).lines())
        .containsExactly(
            "status,reason,name,total,shape",
            "released,,a,9007199254740993.100,\"[1,2]\"",
            "withheld,token_missing,,,");
  }

  @Test
  void csv_textThatLooksLikeAFormula_staysText() {
    assertThat(print(OutputFormat.CSV, "{\"name\":\"=1+1\",\"total\":-1}"))
        .endsWith(",,'=1+1,-1,\r\n");
  }

  @Test
  void table_numbers_lineUpAtThePoint() {
    assertThat(print(OutputFormat.TABLE, "{\"total\":1.5}", "{\"total\":20.33333333333}").lines())
        .containsExactly(
            "status  name    total  shape  reason",
            "------  ----  -------  -----  ------",
            "               1.5",
            "              20.3333");
  }

  @ParameterizedTest
  @EnumSource(OutputFormat.class)
  void print_controlCharacters_areEscaped(OutputFormat format) {
    assertThat(print(format, "{\"name\":\"\\u001b[2J\u009b\"}"))
        .contains("\\u001b[2J\\u009b")
        .doesNotContain("\033");
  }

  @ParameterizedTest
  @EnumSource(OutputFormat.class)
  void print_notAnObject_throws(OutputFormat format) {
    assertThatThrownBy(() -> print(format, "[1]")).hasMessageContaining("not a JSON object");
  }

  private static String print(OutputFormat format, String... rows) {
    StringWriter text = new StringWriter();
    try (RowPrinter printer = RowPrinter.create(format, FIELDS, new PrintWriter(text))) {
      for (String row : rows) {
        printer.print(row.getBytes(StandardCharsets.UTF_8));
      }
    }
    return text.toString();
  }
}
