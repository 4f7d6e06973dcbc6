package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.producer.internal.chain.ChainState;
import io.zeph.reader.HistoryQuery;
import io.zeph.reader.HistoryRow;
import io.zeph.reader.Missing;
import io.zeph.reader.StreamHistory;
import io.zeph.reader.Totals;
import io.zeph.reader.Trend;
import io.zeph.shared.InvalidInputException;
import io.zeph.tests.world.Device;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class QueriesTest extends Archive {
  @Test
  void oneTo7200_givesTheTwoHourlySums_alsoAfterARestore() {
    upload(0, 5000);
    world.restartAll();
    upload(5000, 7200);

    assertThat(sums(own(), 0, 7200, HOUR)).containsExactly(6_481_800L, 19_441_800L);
    world.restartAll();
    assertThat(sums(own(), 0, 7200, HOUR)).containsExactly(6_481_800L, 19_441_800L);
  }

  @Test
  void sql_cutsHistoryAtTheBordersOfMonths() {
    upload(0, 3600);
    // March begins at 00:00 UTC, and here 15 minutes later.
    HistoryQuery query =
        HistoryQuery.parse(
            "SELECT SUM(level) AS total FROM Watch WINDOW TUMBLING (SIZE 1 MONTH, OFFSET 15"
                + " MINUTES)");

    assertThat(query.over(List.of(own()), at(0), at(3600)).rows().map(HistoryRow::json))
        .satisfiesExactly(
            february -> assertThat(february).contains("\"total\":" + expected(0, 900)),
            march -> assertThat(march).contains("\"total\":" + expected(900, 3600)));
  }

  @Test
  void totals_giveEveryStatisticOfTheAttributes() {
    upload(0, 22);

    Totals all = own().totals(List.of("level", "steps"), at(0), at(22));

    assertThat(all.isVerified()).isTrue();
    assertThat(all.count("level")).isEqualTo(22);
    assertThat(all.mean("level").orElseThrow()).isEqualByComparingTo("11.5");
    assertThat(all.variance("level").orElseThrow()).isEqualByComparingTo("40.25");
    assertThat(all.histogram("steps")).containsExactly(10L, 12L);
    assertThat(all.series()).hasSize(6);
    assertThatThrownBy(() -> all.sum("huge")).isInstanceOf(InvalidInputException.class);
  }

  @Test
  void windows_areCutToTheRange_andComeInSeveralAnswers() {
    upload(0, 4500);

    assertThat(sums(own(), 30, 130, MINUTE))
        .containsExactly(expected(30, 60), expected(60, 120), expected(120, 130));
    assertThat(sums(own(), 0, 4500, Duration.ofSeconds(1)))
        .isEqualTo(LongStream.rangeClosed(1, 4500).boxed().toList());
  }

  @Test
  void trend_ofOneMoreEachSecond_is86400ADay() {
    upload(0, 600);

    Trend trend = own().trend("level", at(0), at(600), MINUTE).orElseThrow();

    assertThat(trend.windows()).isEqualTo(10);
    assertThat(trend.slopePerDay()).isEqualByComparingTo("86400");
    assertThat(trend.intercept()).isEqualByComparingTo("0.5");
    assertThat(trend.r2()).isEqualByComparingTo("1");
  }

  @Test
  void hole_isReportedAndNeverSummedOver_untilItsBacklogArrives() {
    record(watch, 0, 300);
    List<byte[]> late = List.copyOf(watch.outbox().subList(100, 170));
    watch.outbox().subList(100, 170).clear();
    watch.upload();

    Totals broken = level(0, 300);
    assertThat(broken.missing()).containsExactly(missing(100, 170, Missing.Reason.HOLE));
    assertThatThrownBy(() -> broken.sum("level")).hasMessageContaining("is missing: hole");
    assertThat(broken.partial().sum("level").longValue())
        .isEqualTo(expected(0, 100) + expected(170, 300));

    watch.outbox().addAll(late);
    watch.upload();
    assertThat(level(0, 300).sum("level").longValue()).isEqualTo(expected(0, 300));
  }

  @Test
  void fork_spoilsOnlyTheTimeThatBothBranchesClaim() {
    upload(0, 100);
    ChainState backup = watch.chain().state();
    upload(100, 140);
    assertThat(level(0, 140).isComplete()).isTrue();
    watch.resume(backup);
    upload(140, 300);

    Totals all = level(0, 300);

    assertThat(all.missing()).containsExactly(missing(100, 140, Missing.Reason.FORK));
    assertThat(all.partial().sum("level").longValue())
        .isEqualTo(expected(0, 100) + expected(140, 300));
  }

  @Test
  void gap_isNoHole_evenWhereWindowsCutIt() {
    upload(0, 10);
    upload(500, 510);

    assertThat(sums(own(), 0, 510, Duration.ofSeconds(200)))
        .containsExactly(55L, 0L, expected(500, 510));
    assertThat(level(200, 400).isVerified()).isTrue();
  }

  @Test
  void rangeThatStartsInAGap_verifiesFromADigestWithoutThatGap() {
    upload(0, 10);
    upload(100, 400);

    assertThat(level(30, 400).isVerified()).isTrue();
    assertThat(level(30, 400).sum("level").longValue()).isEqualTo(expected(100, 400));
  }

  @Test
  void downtimeOfDays_isAddedUpAcrossItsSkipBorders() {
    upload(0, 10);
    long later = 5 * 86_400;
    upload(later, later + 10);

    assertThat(level(0, later + 10).sum("level").longValue())
        .isEqualTo(55 + expected(later, later + 10));
    assertThat(sums(own(), 86_400, 2 * 86_400, Duration.ofDays(1))).containsExactly(0L);
  }

  @Test
  void newDevice_isAddedToTheOld_whoseRecordsPastTheBorderDoNotCount() {
    record(watch, 0, 300).upload();
    Device replacement = replaceWatch(100);
    replacement.read(at(100).toEpochMilli(), Map.of("level", 7));
    replacement.advance(at(900).toEpochMilli()).upload();

    waitUntil(900);

    assertThat(level(0, 300).sum("level").longValue()).isEqualTo(expected(0, 100) + 7);
  }

  @Test
  void events_comeInTimeOrder_alsoFromRecordsInsideATick() {
    for (int i = 0; i < 3; i++) {
      watch.read(at(0).toEpochMilli() + 100L * i, Map.of("level", -i));
      watch.flush();
    }
    upload(1, 4200);
    List<StreamHistory.Event> events = new ArrayList<>();

    assertThat(own().events(LEVEL, at(0), at(4201), events::add))
        .containsExactly(missing(4200, 4201, Missing.Reason.HOLE));

    assertThat(events)
        .hasSize(4202)
        .isSortedAccordingTo(Comparator.comparing(StreamHistory.Event::time));
    assertThat(events.get(2))
        .isEqualTo(new StreamHistory.Event(at(0).plusMillis(200), Map.of("level", -2L)));
    assertThat(own().events(List.of("steps"), at(0), at(5), events::add))
        .containsExactly(missing(0, 5, Missing.Reason.NOT_ENCODED));
  }
}
