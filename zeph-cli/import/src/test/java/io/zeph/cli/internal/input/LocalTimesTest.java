package io.zeph.cli.internal.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.internal.plan.Windows;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Times whose meaning depends on the other rows, the zone or the windows. */
class LocalTimesTest {
  private static final String BRUSSELS = "--time-zone=Europe/Brussels";
  private static final String SPLIT = "home;Date;Time;kwh\na;16/03/2024;17:30:00;1\n";

  private Inputs inputs;

  @BeforeEach
  void prepare(@TempDir Path dir) {
    inputs = new Inputs(dir);
  }

  @ParameterizedTest
  @ValueSource(strings = {"16/03/2024", "2024-03-16 00:00:00"})
  void dateAndTimeColumns_areJoined_andTheDateAloneIsRefused(String date) {
    String text = SPLIT.replace("16/03/2024", date);
    inputs.timeColumns = List.of("Date", "Time");
    assertThat(inputs.rows(text)).containsExactly("a 2024-03-16T17:30Z 1000");
    assertThat(inputs.pipe(text)).containsExactly("2024-03-16T17:30Z 1000");

    inputs.timeColumns = List.of("Date");
    String advice = "pass --time-column 'Date' --time-column 'Time'";
    assertThatThrownBy(() -> inputs.rows(text, "--skip-invalid")).hasMessageContaining(advice);
    assertThatThrownBy(() -> inputs.feed(text)).hasMessageContaining(advice);
    inputs.windows = Inputs.DAYS;
    assertThat(inputs.rows(text)).containsExactly("a 2024-03-16T00:00Z 1000");
  }

  @Test
  void onlyDates_underHourlyWindows_areRefused() {
    assertThatThrownBy(() -> inputs.rows(file("", "2024-05-01 2024-05-02")))
        .hasMessageContainingAll("without a time of day", "SIZE 1 DAY");
  }

  @ParameterizedTest
  @CsvSource({
    "1d,  UTC,              Europe/Berlin,    2024-05-01,       2024-05-01T00:00Z",
    "1d,  UTC,              Europe/Berlin,    2024-05-01T00:00, 2024-05-01T00:00Z",
    "30m, UTC,              Europe/Berlin,    20240501,         2024-05-01T00:00Z",
    "30m, America/New_York, UTC,              2024-05-01,       2024-05-01T04:00Z",
    "30m, America/Santiago, America/Santiago, 2024-09-08,       2024-09-08T04:00Z"
  })
  void date_isThatDayOfTheWindows(
      String tick, String windows, String zone, String date, String time) {
    inputs.schema = Inputs.SCHEMA.replace("30m", tick);
    inputs.windows = new Windows(Inputs.DAYS.size().meanMillis(), windows);
    assertThat(inputs.rows(file("", date), "--time-zone", zone))
        .containsExactly("a " + time + " 1000");
  }

  @ParameterizedTest
  @CsvSource({
    "01:00 02:00 02:00 03:00,             23:00 00:00 01:00 02:00",
    "03:00 02:00 02:00 01:00,             02:00 01:00 00:00 23:00",
    "01:30 02:00 02:30 02:00 02:30 03:00, 23:30 00:00 00:30 01:00 01:30 02:00",
    "02:30 02:00 02:30 02:00,             01:30 01:00 00:30 00:00",
    "01:30 02:30 02:00 03:00,             23:30 00:30 01:00 02:00",
    "01:30 02:00 02:00 02:30 02:30 03:00, 23:30 00:00 01:00 00:30 01:30 02:00"
  })
  void repeatedHour_rowsInOrder_settleIt(String local, String utc) {
    assertThat(clocksByLine(inputs.rows(file("2023-10-29 ", local), BRUSSELS))).isEqualTo(utc);
  }

  @ParameterizedTest
  @ValueSource(strings = {"01:00 02:00 02:00 03:00", "01:30 02:00 02:30 02:00 02:30 03:00"})
  void repeatedHour_inProduce_givesWhatReplayGives(String local) {
    String text = file("2023-10-29 ", local);
    List<String> expected =
        inputs.rows(text, BRUSSELS).stream().map(row -> row.substring(2)).toList();
    assertThat(inputs.feed(text, BRUSSELS)).isEqualTo(expected);
    assertThat(inputs.pipe(text, BRUSSELS)).isEqualTo(expected);
  }

  @Test
  void repeatedHour_ownersInterleavedWithEqualValues_holdsNoDuplicates() {
    String hour = "a,2023-10-29 02:00,1\nb,2023-10-29 02:00,1\n";
    assertThat(inputs.rows("home,time,kwh\n" + hour + hour, BRUSSELS))
        .containsExactly(
            "a 2023-10-29T00:00Z 1000", "b 2023-10-29T00:00Z 1000",
            "a 2023-10-29T01:00Z 1000", "b 2023-10-29T01:00Z 1000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"01:00 02:00 03:00", "02:00 03:00 02:00 01:00", "02:00 02:30"})
  void repeatedHour_orderShowsNothing_namesTheOption(String local) {
    String text = file("2023-10-29 ", local);
    assertThatThrownBy(() -> inputs.rows(text, BRUSSELS))
        .hasMessageContaining("--repeated-hour")
        .hasMessageNotContaining("--skip-invalid");
    assertThat(clocksByLine(inputs.rows(text, BRUSSELS, "--repeated-hour=second")))
        .contains("01:00")
        .doesNotContain("00:00");
    inputs.windows = new Windows(Inputs.DAYS.size().meanMillis(), "Europe/Brussels");
    assertThat(inputs.rows(text, BRUSSELS)).hasSameSizeAs(local.split(" "));
  }

  @ParameterizedTest
  @CsvSource({
    "2024-05-01, 23:30 24:00,                         21:29 21:59",
    "2023-10-29, 01:00 02:00 03:00 03:00 04:00,       22:59 23:59 00:59 01:59 02:59",
    "2023-10-29, 01:00 02:00 02:00 03:00 04:00,       22:59 23:59 00:59 01:59 02:59",
    "2023-10-29, 02:00 02:30 03:00 02:30 03:00 03:30, 23:59 00:29 00:59 01:29 01:59 02:29",
    "2024-03-31, 01:30 02:00 03:30,                   00:29 00:59 01:29",
    "2024-03-31, 01:30 03:00 03:30,                   00:29 00:59 01:29"
  })
  void timeMarksEnd_countsInTheIntervalBefore(String day, String local, String utc) {
    assertThat(clocksByLine(inputs.rows(file(day + " ", local), BRUSSELS, "--time-marks=end")))
        .isEqualTo(utc);
  }

  @Test
  void endOfDay_withoutTimeMarks_warns() {
    assertThat(inputs.rows(file("2024-05-01 ", "24:00")))
        .containsExactly("a 2024-05-02T00:00Z 1000");
    assertThat(inputs.report.warnings()).singleElement().asString().contains("--time-marks end");
  }

  @Test
  void skippedHour_namesAnOffsetThatWorks() {
    String text = file("2024-03-31 ", "02:30");
    assertThatThrownBy(() -> inputs.rows(text, BRUSSELS))
        .hasMessageEndingWith("--time-zone=+01:00");
    assertThat(clocksByLine(inputs.rows(text, "--time-zone=+01:00"))).isEqualTo("01:30");
  }

  @ParameterizedTest
  @CsvSource({
    "' ', 01:00-02:00 02:00-03:00",
    "' ', 01:00-01:15 02:00-02:15",
    "' ', 0100-0200 0200-0300",
    "' ', 1-2 2-3",
    "T,   01:00-02:00 02:00-03:00"
  })
  void dashThatCouldEndAnInterval_isRefusedUntilSettled(String lead, String cells) {
    String text = file("2024-05-01" + lead, cells);
    assertThatThrownBy(() -> inputs.rows(text))
        .hasMessageEndingWith("pass --time-format interval or --time-format offset");
    assertThat(
            clocksByLine(
                inputs.rows(
                    text, "--time-format=interval", "--time-format=dmy", "--time-marks=end")))
        .isEqualTo("01:00 02:00");
    assertThat(clocksByLine(inputs.rows(text, "--time-format=offset")))
        .startsWith("0")
        .doesNotContain("01:00");
  }

  @ParameterizedTest
  @CsvSource({
    "' ', 01:00-05:00 10:00-05:00, 06:00 15:00",
    "' ', 01:00:00-02:00,          03:00",
    "T,   01:00-05:00,             06:00"
  })
  void dashThatCannotEndAnInterval_isAnOffset(String lead, String cells, String utc) {
    assertThat(clocksByLine(inputs.rows(file("2024-05-01" + lead, cells)))).isEqualTo(utc);
  }

  @Test
  void shortYearFirst_isNotTakenForADay() {
    String text = file("24/05/", "01T10:00 02T10:00 03T10:00");
    assertThatThrownBy(() -> inputs.rows(text)).hasMessageContaining("year first");
    assertThat(inputs.rows(text, "--time-format=yy/MM/dd'T'HH:mm"))
        .endsWith("a 2024-05-03T10:00Z 3000");
  }

  /** One owner's rows, whose values count the lines. */
  private static String file(String prefix, String times) {
    String[] cells = times.split(" ", -1);
    return IntStream.range(0, cells.length)
        .mapToObj(i -> "a," + prefix + cells[i] + "," + (i + 1))
        .collect(Collectors.joining("\n", "home,time,kwh\n", "\n"));
  }

  private static String clocksByLine(List<String> rows) {
    return rows.stream()
        .sorted(Comparator.comparing(row -> row.substring(row.lastIndexOf(' '))))
        .map(row -> row.substring(13, 18))
        .collect(Collectors.joining(" "));
  }
}
