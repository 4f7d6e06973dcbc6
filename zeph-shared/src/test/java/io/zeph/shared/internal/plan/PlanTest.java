package io.zeph.shared.internal.plan;

import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.plan.Plans.plan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.zeph.shared.internal.Fixtures;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanTest {
  private final Plan base = plan(Condition.ALWAYS, 10, 3);

  @Test
  void planOfTheFirstRelease_isTheSameWithoutCells() {
    StoredPlan.V1 old =
        new StoredPlan.V1(
            "zeph",
            "app",
            "q",
            "route",
            1,
            base.protocol(),
            base.disclosure(),
            base.filter(),
            HOUR,
            Fixtures.DAY,
            10,
            3,
            9,
            List.of(),
            100,
            base.rosterRoot(),
            null,
            null);

    assertThat(old.upgrade()).usingRecursiveComparison().ignoringFields("lineage").isEqualTo(base);
    assertThat(old.upgrade().lineage()).isNull();
  }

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

  @Test
  void cells_addTheirWords_toExactTotalsOnly() {
    CellWords words = new CellWords(10, List.of(), 3, 4);
    Plan plan = with(base.disclosure(), words);

    assertThat(List.of(base.outputWidth(), base.holderBits())).containsExactly(2, 0);
    assertThat(List.of(plan.outputWidth(), plan.holderBits())).containsExactly(9, 4);
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                with(
                    Plans.disclosure(Fixtures.METER, Disclosure.Scope.POPULATION, HOUR, 1), words));
  }

  @Test
  void shift_concernsOnlyTheSumOfItsAttribute() {
    OutputMap map = OutputMap.resolve(base.disclosure(), Fixtures.METER).value();

    assertThat(map.rows()).map(new Distortion("kwh", 1, 0)::appliesTo).containsExactly(false, true);
    assertThat(
            List.of(
                new Distortion("kwh", 1, 0),
                new Distortion("kwh", 0, 1),
                new Distortion("gas", 1, 0)))
        .map(each -> each.shifts(map))
        .containsExactly(true, false, false);
  }

  @Test
  void series_tellsPatternsApart() {
    assertThat(
            Stream.<Condition>of(
                new Condition.Matches("a", "b%"),
                new Condition.Matches("a", "b_"),
                new Condition.Matches("ab", "%"),
                new Condition.Compare("a", Condition.Operator.EQUAL, "b%", false)))
        .map(filter -> SeriesDigest.of(plan(filter, 10, 3)))
        .doesNotHaveDuplicates();
  }

  private Plan with(Disclosure disclosure, CellWords cells) {
    return new Plan(
        "zeph",
        "app",
        "q",
        "route",
        1,
        ProtocolSetup.PAIRWISE,
        disclosure,
        base.filter(),
        0,
        HOUR,
        10,
        3,
        9,
        List.of(),
        100,
        base.rosterRoot(),
        null,
        cells,
        Plan.DEFAULT_LATE_MILLIS,
        Lineage.first(100));
  }
}
