package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.zeph.controller.QueryInfo;
import io.zeph.shared.internal.plan.SeriesDigest;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.TimeLength;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A controller finds a calendar's borders itself, whatever the server asks for. */
class CalendarBordersTest extends HostFixture {
  private static final long HOUR = Deployment.HOUR;
  private static final TimeLength WEEK = TimeLength.parse("1w").orElseThrow();
  private static final Windows BERLIN = new Windows(WEEK, "Europe/Berlin", TimeLength.ZERO);
  private static final Window FIRST_WEEK = BERLIN.firstFrom(Deployment.START);
  private static final Window SECOND_WEEK = BERLIN.at(FIRST_WEEK.end());

  private Server publish(Windows windows) {
    List<String> homes = homes(3);
    zeph.now = SECOND_WEEK.end() + HOUR;
    return zeph.plan(homes).with(plan -> plan.windows = windows).publish();
  }

  @Test
  void otherBorders_areRefused() {
    Server server = publish(BERLIN);

    assertThat(server.verdict(new Window(FIRST_WEEK.start(), FIRST_WEEK.end() - HOUR)))
        .isEqualTo("time_zone_differs");
    assertThat(server.verdict(new Window(FIRST_WEEK.start(), FIRST_WEEK.start() + HOUR)))
        .isEqualTo("invalid_window");
    assertThat(server.run(FIRST_WEEK).tokens()).hasSize(3);
  }

  @Test
  void bridge_mustStartWhereTheLastReleaseEnded() {
    Server server = publish(BERLIN);
    Window late = new Window(SECOND_WEEK.start() + HOUR, SECOND_WEEK.end());
    Window early = new Window(SECOND_WEEK.start() - HOUR, SECOND_WEEK.end());
    assertThat(server.verdict(early)).isEqualTo("time_zone_differs");

    server.run(FIRST_WEEK);
    assertThat(server.verdict(late)).isEqualTo("time_zone_differs");
    assertThat(server.verdict(early)).isEqualTo("interval_spent");
  }

  @Test
  void zoneThatThisPartyLacks_isRefusedByName() {
    Server server = publish(new Windows(WEEK, "Europe/Atlantis", TimeLength.ZERO));

    assertThat(server.verdict(FIRST_WEEK)).isEqualTo("time_zone_differs");
    assertThat(zeph.reports().queries("home0"))
        .extracting(QueryInfo::refusal, QueryInfo::windowText)
        .containsExactly(tuple("time_zone_differs", "1w"));
  }

  @Test
  void series_differsByUnitAndOffset() {
    List<String> homes = homes(3);

    Stream<Windows> grids =
        Stream.of(
            new Windows(1, Windows.UTC),
            new Windows(WEEK, Windows.UTC, TimeLength.ZERO),
            new Windows(WEEK, Windows.UTC, TimeLength.ofMillis(HOUR)));
    assertThat(
            grids.map(
                grid ->
                    SeriesDigest.of(
                        zeph.plan(homes).with(plan -> plan.windows = grid).publish().plan)))
        .doesNotHaveDuplicates();
  }
}
