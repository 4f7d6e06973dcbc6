package io.zeph.cli.internal.input.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Windows;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeColumnTest {
  private static final ZoneId LONDON = ZoneId.of("Europe/London");
  private static final Windows HOURS = new Windows(3_600_000, Windows.UTC);
  private static final String ANY = "day-first";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1460419200",
        "1460419200.0",
        "1460419200000",
        "1.4604192E9",
        "1460419200000000",
        "1460419200000000000"
      })
  void millis_u4CountSinceTheEpoch_isApril2016InAnyZone(String cell) {
    assertThat(read(ANY, LONDON, cell)).isEqualTo("2016-04-12T00:00:00Z");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2016-04-12T18:30:00Z",
        "2016-04-12 18:30",
        "2016-04-12 18:30:00.000000",
        "2016-04-12 18:30:00 UTC",
        "2016-04-12T20:30+02:00",
        "2016-04-12 13:30:00 -0500",
        "2016-04-12 19:30:00+01",
        "2016-04-13 0:00 GMT+5:30",
        "2016-04-12T19:30+01:00[Europe/London]",
        "2016/4/12 18:30",
        "20160412T183000Z",
        "20160412183000",
        "12/04/2016 6:30:00 PM",
        "12/4/16, 6:30\u202fp.m.",
        "12.04.2016 18.30",
        "12-04-2016  18:30",
        "12 Apr 2016 18:30",
        "12-APR-16 18:30",
        "Tue, 12 Apr 2016 18:30:00 GMT",
        "Tue Apr 12 2016 20:30:00 GMT+0200 (Central European Summer Time)",
        "Tue Apr 12 18:30:00 UTC 2016",
        "Tue Apr 12 20:30:00 CEST 2016",
        "Tue Apr 12 11:30:00 AM PDT 2016",
        "Tue Apr 12 18:30:00 2016",
        "Tue Apr 12 18:30:00 +0000 2016",
        "2016-04-12 20:30:00.000000001 +0200 CEST m=+0.000012",
        "2016-04-12 21:30:00 +0300 +03",
        "2016-04-12 14:30:00 America/New_York",
        "12/Apr/2016:20:30:00 +0200",
        "2016年4月12日 18:30",
        "12.04.2016 - 18:30 Uhr",
        "12.04.2016 18:30 - 12.04.2016 18:45",
        "2016-04-12 18:30 – 19:00",
        "2016-04-12 18:30:00-19:00:00",
        "2016-04-12 6:30 PM-7:00 PM",
        "2016-04-12T18:30:00Z/2016-04-12T19:00:00Z",
        "April 12th, 2016 at 6:30 pm"
      })
  void millis_commonSpelling_givesTheSameInstant(String cell) {
    assertThat(read(ANY, ZoneOffset.UTC, cell)).isEqualTo("2016-04-12T18:30:00Z");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2016-04-12",
        "20160412",
        "12/4/2016 12:00:00 AM",
        "2016-04-12 000",
        "2016-04-11 24:00"
      })
  void millis_midnightWithoutAZone_isInTheDefaultZone(String cell) {
    assertThat(read(ANY, LONDON, cell)).isEqualTo("2016-04-11T23:00:00Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          month-first           | 4/12/2016 18:30
          MM/dd/yyyy HH:mm      | 4/12/2016 18:30
          M/d/yyyy h:mm:ss a    | 4/12/2016 6:30:00 pm
          DD.MM.YYYY HH:mm      | 12.04.2016 18:30
          yy-MM-dd HH:mm        | 16-04-12 18:30
          %d/%m/%Y %H:%M        | 12/04/2016 18:30
          %Y%m%dT%H%M%z         | 20160412T2030+0200
          epoch-seconds         | 1460485800
          epoch-millis          | 1460485800000
          spreadsheet           | 42472.7708333333
          """)
  void millis_givenFormat_isFollowed(String format, String cell) {
    assertThat(read(format, ZoneOffset.UTC, cell)).isEqualTo("2016-04-12T18:30:00Z");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "nonsense", "HH:mm", "dd/MM/yyyy hh:mm", "%Q", "yyyy-MM-dd mm"})
  void named_patternThatGivesNoInstant_refused(String pattern) {
    assertThatThrownBy(() -> read(pattern, LONDON, ""))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("--time-format");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          never                | holds no time
          1.46042E+12          | rounded
          2016-04-12 6:30 - 7:00 PM | known spelling
          41582.5              | too small
          9e99                 | too large
          30/02/2016           | does not exist
          2016-04-12 25:00     | does not exist
          2016-04-12 13:00 AM  | above 12
          2016-04-12 18:30 CST | --time-zone
          16-04-12 18:30       | known spelling
          1969-12-31 12:00     | between the years
          2016-03-27 01:30     | clocks skip it
          2016-10-30 01:30     | comes twice
          """)
  void millis_noOneInstant_namesTheCause(String cell, String cause) {
    assertThatThrownBy(() -> read(ANY, LONDON, cell))
        .isInstanceOf(InvalidRowException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource({
    "2024050110, yyyyMMddHH",
    "2405011000, yyMMddHHmm",
    "240501100000, yyMMddHHmmss",
    "20240501100000000, yyyyMMddHHmmssSSS"
  })
  void millis_digitsThatCouldBeADate_nameThePatternThatReadsThem(String cell, String pattern) {
    assertThatThrownBy(() -> read(ANY, LONDON, cell))
        .hasMessageContaining("--time-format " + pattern + ",");
    assertThat(read(pattern, ZoneOffset.UTC, cell)).isEqualTo("2024-05-01T10:00:00Z");
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/London, 2016-04-12 19:30 BST",
    "America/Chicago, 2016-04-12 13:30 CDT",
    "Asia/Shanghai, 2016-04-13 02:30 CST",
    "Asia/Kolkata, Wed Apr 13 00:00:00 IST 2016"
  })
  void millis_abbreviationOfSeveralZones_isThatOfTheGivenZone(ZoneId zone, String cell) {
    assertThat(read(ANY, zone, cell)).isEqualTo("2016-04-12T18:30:00Z");
  }

  private static String read(String format, ZoneId zone, String cell) {
    TimeOptions options = new TimeOptions(zone, List.of(format), null, null);
    TimeColumn column =
        new TimeColumn(new TimeSpelling("in.csv", options), options, 1, HOURS, null);
    return Instant.ofEpochMilli(column.millis("a", 1, cell)).toString();
  }
}
