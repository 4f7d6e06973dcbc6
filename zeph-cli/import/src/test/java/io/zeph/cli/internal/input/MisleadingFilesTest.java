package io.zeph.cli.internal.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that parse without a fault, and yet may not mean what they seem to. */
class MisleadingFilesTest {
  private static final String HEADER = "home,time,kwh\n";

  private Inputs inputs;

  @BeforeEach
  void prepare(@TempDir Path dir) {
    inputs = new Inputs(dir);
  }

  @Test
  void decimalComma_beforeATrailingSeparator_isRefused() {
    assertThatThrownBy(() -> inputs.rows("home,time,kwh,\na,2024-05-01 10:00,1,5\n"))
        .hasMessageContainingAll("in.csv:2", "decimal comma");
    assertThat(inputs.rows("home,time,kwh,\n7,2024-05-01 10:00,1,\n"))
        .containsExactly("7 2024-05-01T10:00Z 1000");
  }

  @Test
  void strayQuotes_aroundRows_areNamed() {
    String start = "home,time,kwh,note\na,2024-05-01 10:00,1,\"5 inch\n";
    inputs.rows(start + "b,2024-05-01 10:00,2,pipe\"\n");
    assertThat(inputs.report.warnings()).singleElement().asString().contains("in.csv:2", "stray");
    inputs.rows(start + "pipe, new, grey, long\"\n");
    assertThat(inputs.report.warnings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Time (CET)", "time_CEST", "Start UTC+02:00", "Time [Europe/Berlin]"})
  void zoneInTheHeader_mustBeConfirmed(String column) {
    inputs.timeColumns = List.of(column);
    String start = "home," + column + ",kwh\na,2024-05-01 10:00";
    assertThatThrownBy(() -> inputs.rows(start + ",1")).hasMessageContaining("--time-zone");
    assertThat(inputs.rows(start + ",1", "--time-zone", "Europe/Berlin"))
        .isEqualTo(inputs.rows(start + "+02:00,1"))
        .containsExactly("a 2024-05-01T08:00Z 1000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Time (UTC)", "GMT+00:00", "Date/Time", "TIME", "LATEST"})
  void headerWithoutAnotherZone_isUtc(String column) {
    inputs.timeColumns = List.of(column);
    assertThat(inputs.rows("home," + column + ",kwh\na,2024-05-01 10:00,1"))
        .containsExactly("a 2024-05-01T10:00Z 1000");
  }

  @Test
  void timesWithAndWithoutAnOffset_nameTheOption() {
    String text = HEADER + "a,2024-05-01 10:00+02:00,1\na,2024-05-01 11:00,1\n";
    inputs.rows(text);
    assertThat(inputs.report.warnings()).singleElement().asString().contains("--time-zone");
    inputs.rows(text, "--time-zone", "Europe/Berlin");
    assertThat(inputs.report.warnings()).isEmpty();
  }

  @Test
  void dotNetTicks_areNotTakenForNanoseconds() {
    String text = HEADER + "a,638501544000000000,1\n";
    assertThatThrownBy(() -> inputs.rows(text)).hasMessageContaining("epoch-nanos or dotnet-ticks");
    assertThat(inputs.rows(text, "--time-format", "dotnet-ticks"))
        .containsExactly("a 2024-05-01T10:00Z 1000");
    assertThat(inputs.rows(text, "--time-format", "epoch-nanos"))
        .containsExactly("a 1990-03-27T01:32:24Z 1000");
  }

  @Test
  void timeOfDay_onADatabasesDayZero_joinsItsDate() {
    inputs.timeColumns = List.of("day", "time");
    assertThat(inputs.rows("home,day,time,kwh\na,2024-05-01 00:00:00,1899-12-30 10:15:00,1"))
        .containsExactly("a 2024-05-01T10:15Z 1000");
  }

  @Test
  void digitsBeyondTheScale_areNamedUnlessTheyAreFloatNoise() {
    inputs.rows(HEADER + "a,2024-05-01 10:00,1.0420001\n");
    assertThat(inputs.report.warnings()).isEmpty();
    inputs.rows(HEADER + "a,2024-05-01 10:00,0.0004\n");
    assertThat(inputs.report.warnings()).singleElement().asString().contains("kwh", "3 decimals");
  }
}
