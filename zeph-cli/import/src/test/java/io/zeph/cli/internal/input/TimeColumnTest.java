package io.zeph.cli.internal.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Windows;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeColumnTest {
  private static final ZoneId LONDON = ZoneId.of("Europe/London");
  private static final Windows HOURS = new Windows(3_600_000, Windows.UTC);
  private static final TimeFormat ANY = TimeFormat.any(DateOrder.DAY_FIRST);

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
        "April 12th, 2016 at 6:30 pm"
      })
  void millis_commonSpelling_givesTheSameInstant(String cell) {
    assertThat(read(ANY, ZoneOffset.UTC, cell)).isEqualTo("2016-04-12T18:30:00Z");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2016-04-12", "20160412", "12/4/2016 12:00:00 AM", "2016-04-11 24:00"})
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
    assertThat(read(TimeFormat.named(format), ZoneOffset.UTC, cell))
        .isEqualTo("2016-04-12T18:30:00Z");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "nonsense", "HH:mm", "dd/MM/yyyy hh:mm", "%Q", "yyyy-MM-dd mm"})
  void named_patternThatGivesNoInstant_refused(String pattern) {
    assertThatThrownBy(() -> TimeFormat.named(pattern))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("--time-format");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          NA                   | missing
          41582.5              | too small
          9e99                 | too large
          30/02/2016           | does not exist
          2016-04-12 25:00     | does not exist
          2016-04-12 13:00 AM  | above 12
          2016-04-12 18:30 CST | known spelling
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

  @Test
  void millis_repeatedHourInsideOneWindow_givesEachOwnerBothInstants() {
    TimeColumn column = new TimeColumn(ANY, LONDON, new Windows(86_400_000, LONDON.getId()));
    long first = Instant.parse("2016-10-30T00:30:00Z").toEpochMilli();

    assertThat(Stream.of("a", "b", "a").map(owner -> column.millis(owner, "2016-10-30 01:30")))
        .containsExactly(first, first, first + 3_600_000);
  }

  private static String read(TimeFormat format, ZoneId zone, String cell) {
    return Instant.ofEpochMilli(new TimeColumn(format, zone, HOURS).millis("a", cell)).toString();
  }
}
