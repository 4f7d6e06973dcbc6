package io.zeph.shared.internal.plan;

import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.plan.Plans.plan;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanTest {
  private final Plan base = plan(Condition.ALWAYS, 10, 3);

  @Test
  void id_followsTheContent() {
    assertThat(base.id()).isEqualTo(plan(Condition.ALWAYS, 10, 3).id());
    assertThat(
            List.of(
                base,
                plan(Condition.ALWAYS, 9, 3),
                plan(Condition.ALWAYS, 10, 2),
                plan(new Condition.IsNull("a"), 10, 3)))
        .map(Plan::id)
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource({"1, 2, true", "23, 24, true", "0, 1, false", "24, 25, false", "1, 3, false"})
  void covers_onlyItsOwnWindows(int startHour, int endHour, boolean covered) {
    assertThat(base.covers(new Window(startHour * HOUR, endHour * HOUR))).isEqualTo(covered);
  }
}
