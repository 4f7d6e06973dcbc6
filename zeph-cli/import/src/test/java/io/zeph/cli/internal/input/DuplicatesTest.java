package io.zeph.cli.internal.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DuplicatesTest {
  private static final String OVERLAP =
      """
      home,time,kwh
      a,2024-05-01 10:00,1
      a,2024-05-01 10:30,1.50
      kwh,time,home
      1.0,2024-05-01T12:00+02:00,a
      1.5,2024-05-01 10:30,a
      1.5,2024-05-01 11:00,a
      """;
  private static final List<String> ONCE =
      List.of("2024-05-01T10:00Z 1000", "2024-05-01T10:30Z 1500", "2024-05-01T11:00Z 1500");

  private Inputs inputs;

  @BeforeEach
  void prepare(@TempDir Path dir) {
    inputs = new Inputs(dir);
  }

  @Test
  void overlappingExports_stopTheRunEvenWhenSkipping() {
    String[] message = {":5: this row repeats line 2", "--duplicates drop"};
    assertThatThrownBy(() -> inputs.rows(OVERLAP, "--skip-invalid"))
        .hasMessageContainingAll(message);
    assertThatThrownBy(() -> inputs.feed(OVERLAP, "--skip-invalid"))
        .hasMessageContainingAll(message);
    assertThatThrownBy(() -> inputs.pipe(OVERLAP, "--skip-invalid"))
        .hasMessageContainingAll(message);
  }

  @Test
  void drop_countsEachRowOnce_beforeTheTickIsFull() {
    inputs.schema += "maxEventsPerTick: 1\n";
    assertThat(inputs.rows(OVERLAP, "--duplicates=drop"))
        .map(row -> row.substring(2))
        .isEqualTo(ONCE);
    assertThat(inputs.report.duplicates()).isEqualTo(2);
    assertThat(inputs.feed(OVERLAP, "--duplicates=drop")).isEqualTo(ONCE);
    assertThat(inputs.report.duplicates()).isEqualTo(2);
    assertThat(inputs.pipe(OVERLAP, "--duplicates=drop")).isEqualTo(ONCE);
    assertThat(inputs.report.duplicates()).isEqualTo(2);
  }

  @Test
  void keep_countsEveryRow() {
    assertThat(inputs.rows(OVERLAP, "--duplicates=keep")).hasSize(5);
    assertThat(inputs.feed(OVERLAP, "--duplicates=keep")).hasSize(5);
    assertThat(inputs.pipe(OVERLAP, "--duplicates=keep")).hasSize(5);
  }

  @Test
  void sameTimeButAnotherCell_countsWithAWarning() {
    String text = "home,time,kwh,item\na,2024-05-01 10:00,1,x\na,2024-05-01 10:00,1,y\n";
    assertThat(inputs.rows(text, "--duplicates=drop")).hasSize(2);
    assertThat(inputs.report.warnings())
        .singleElement()
        .asString()
        .contains(":3:", "same owner and time");
  }

  @Test
  void withoutTimes_equalRowsAreReadings() {
    inputs.timeColumns = List.of();
    assertThat(inputs.feed("kwh\n1\n1\n")).hasSize(2);
    assertThat(inputs.pipe("kwh\n1\n1\n")).hasSize(2);
  }
}
