package io.zeph.shared.internal.plan;

import static io.zeph.shared.internal.Fixtures.DAY;
import static io.zeph.shared.internal.Fixtures.HOUR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowsTest {
  private static final String LONDON = "Europe/London";

  private static long millis(String time) {
    return Instant.parse(time).toEpochMilli();
  }

  @ParameterizedTest
  @CsvSource({
    "2013-03-31T12:00:00Z, 2013-03-31T00:00:00Z, 23",
    "2013-10-27T12:00:00Z, 2013-10-26T23:00:00Z, 25",
    "2013-07-01T23:00:00Z, 2013-07-01T23:00:00Z, 24"
  })
  void at_localDaysFollowTheClocks(String time, String start, int hours) {
    Windows days = new Windows(DAY, LONDON);
    Window day = days.at(millis(time));
    assertThat(day).isEqualTo(new Window(millis(start), millis(start) + hours * HOUR));
    assertThat(days.nominalLength(day)).isEqualTo(DAY);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UTC",
        LONDON,
        "America/Sao_Paulo",
        "America/Havana",
        "Australia/Lord_Howe",
        "Asia/Kathmandu",
        "Antarctica/Troll"
      })
  void at_tilesAYear(String zone) {
    for (long size : new long[] {HOUR / 2, HOUR, 3 * HOUR / 2, 2 * HOUR, 5 * HOUR, DAY, 7 * DAY}) {
      Windows windows = new Windows(size, zone);
      Window window = windows.at(millis("2013-01-01T00:00:00Z"));
      List<Window> wrong = new ArrayList<>();
      while (window.start() < millis("2014-01-01T00:00:00Z")) {
        Window next = windows.at(window.end());
        if (next.start() != window.end()
            || !windows.at(window.end() - 1).equals(window)
            || window.length() > windows.longestMillis()) {
          wrong.add(window);
        }
        window = next;
      }
      assertThat(wrong).as("size %d", size).isEmpty();
    }
  }

  @Test
  void firstFromAndContains_keepToBorders() {
    Windows hours = new Windows(HOUR, Windows.UTC);
    assertThat(hours.firstFrom(HOUR))
        .isEqualTo(new Window(HOUR, 2 * HOUR))
        .isEqualTo(hours.firstFrom(1));
    assertThat(hours.contains(new Window(HOUR, 3 * HOUR))).isFalse();
  }

  @Test
  void fitsTicks_offsetInsideATick_isFalse() {
    long now = millis("2020-01-01T00:00:00Z");
    assertThat(new Windows(DAY, "Asia/Kolkata").fitsTicks(HOUR, now)).isFalse();
    assertThat(new Windows(DAY, "Asia/Kolkata").fitsTicks(HOUR / 2, now)).isTrue();
  }

  @Test
  void create_wrongSizeOrZone_throws() {
    assertThatThrownBy(() -> new Windows(0, LONDON)).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> new Windows(DAY, "No zone"))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
