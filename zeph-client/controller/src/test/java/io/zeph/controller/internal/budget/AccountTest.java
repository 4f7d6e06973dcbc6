package io.zeph.controller.internal.budget;

import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.HOUR;
import static io.zeph.controller.internal.Deployment.START;
import static io.zeph.controller.internal.Deployment.hour;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Budget;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AccountTest {
  private static final AttributeBudget USE =
      new AttributeBudget("Meter", "use", new Budget(100, DAY));

  private final Account account = new Account(Long.MIN_VALUE);

  @Test
  void restore_closesAllThatMayHaveBeenAnsweredByAFastClock() {
    Account restored = new Account(START);
    long edge = START + TimeBounds.CLOCK_SKEW_MILLIS;

    assertThat(restored.restoredAt()).isEqualTo(START);
    assertThat(restored.mayHaveForgotten(new Window(edge, edge + HOUR))).isTrue();
    assertThat(restored.mayHaveForgotten(new Window(edge + 1, edge + HOUR))).isFalse();
    assertThat(restored.chargedUntil(USE)).isEqualTo(edge);
    assertThat(restored.remaining(USE, USE.periodAt(START))).isZero();
    assertThat(restored.remaining(USE, USE.periodAt(START + DAY))).isEqualTo(100);
  }

  @Test
  void lastRelease_isFoundByAttribute_andLastChargeByBudget() {
    release("use", 1, hour(0));
    release("use", 0, hour(1));
    release("heat", 1, hour(2));

    assertThat(account.chargedUntil(USE)).isEqualTo(hour(0).end());
    assertThat(account.releasedUntil("home", List.of("use"))).isEqualTo(hour(1).end());
    assertThat(account.releasedUntil("shed", List.of("use"))).isZero();
  }

  @Test
  void totals_areRememberedForABoundedNumberOfPeriods() {
    Window first = USE.periodAt(START);
    IntStream.range(0, 8).forEach(day -> account.charged(USE, USE.periodAt(START + day * DAY)));
    // A run that is only loaded shows once the total is added up again.
    release("use", 1, hour(0));
    assertThat(account.charged(USE, first)).isZero();

    account.charged(USE, USE.periodAt(START - DAY));
    assertThat(account.charged(USE, first)).isOne();
  }

  @Test
  void run_ofOlderZoneData_isNotUndercounted() {
    // Three days from 23:00 UTC, of which two reach into a day of UTC. By today's data only one
    // does.
    ReleaseRun run = new ReleaseRun(START - HOUR, START + 3 * DAY - HOUR, 3, 3, 3, START);
    Window period = USE.periodAt(START);

    assertThat(run.windowsIn(period, new Windows(DAY, "Europe/London"))).isEqualTo(2);
    assertThat(run.windowsIn(period, new Windows(DAY, "Europe/Atlantis"))).isEqualTo(3);
  }

  private void release(String attribute, long epsilon, Window window) {
    List<String> one = List.of(attribute);
    ReleasePurpose.Series series =
        new ReleasePurpose.Series(
            Bytes.utf8(attribute),
            "service",
            "query",
            "Meter",
            Disclosure.Scope.POPULATION,
            new Windows(HOUR, Windows.UTC),
            epsilon);
    ReleasePurpose purpose =
        new ReleasePurpose(
            series,
            epsilon == 0 ? one : List.of(),
            epsilon == 0 ? List.of() : one,
            one,
            true,
            List.of());
    account
        .ownTrack("home", 1, purpose)
        .load(new ReleaseRun(window.start(), window.end(), 1, 3, 3, START));
  }
}
