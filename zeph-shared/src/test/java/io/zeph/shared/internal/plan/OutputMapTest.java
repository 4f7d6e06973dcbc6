package io.zeph.shared.internal.plan;

import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.Fixtures.METER;
import static io.zeph.shared.internal.Fixtures.SENSOR;
import static io.zeph.shared.internal.Fixtures.attribute;
import static io.zeph.shared.internal.Fixtures.edited;
import static io.zeph.shared.internal.plan.Plans.KWH_SUMS;
import static io.zeph.shared.internal.plan.Plans.disclosure;
import static io.zeph.shared.internal.plan.Plans.map;
import static io.zeph.shared.internal.plan.Plans.whole;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.plan.Disclosure.Scope;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SensorTerms;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class OutputMapTest {
  private static Refusal refusal(Scope scope, long epsilon, Opening... openings) {
    return OutputMap.resolve(disclosure(METER, scope, HOUR, epsilon, openings), METER).refused();
  }

  static Stream<List<List<Integer>>> wrongRows() {
    return Stream.of(
        List.of(List.of(1, 1)),
        List.of(List.of(1), List.of(1)),
        List.of(List.of(0, 1)),
        List.of(List.of(2)),
        List.of(List.of(-1)),
        List.of(List.of(0), List.of()),
        List.of());
  }

  @ParameterizedTest
  @MethodSource("wrongRows")
  void resolve_weightedOverlappingOrMixedRows_areRefused(List<List<Integer>> rows) {
    assertThat(refusal(Scope.POPULATION, 0, new Opening(KWH_SUMS.id(), rows)))
        .isEqualTo(Refusal.INVALID_PLAN);
  }

  @Test
  void resolve_wrongShape_isRefused() {
    Opening sums = whole(KWH_SUMS);
    assertThat(
            Arrays.asList(
                refusal(Scope.POPULATION, 0, sums, sums),
                refusal(Scope.POPULATION, 0),
                refusal(Scope.POPULATION, -1, sums),
                refusal(Scope.STREAM, 1, sums),
                refusal(Scope.EVENTS, 0, sums),
                refusal(Scope.EVENTS, 1)))
        .containsOnly(Refusal.INVALID_PLAN);
  }

  @ParameterizedTest
  @CsvSource({
    "name: SmartMeter, name: B",
    "tick: 30m, tick: 15m",
    "maxEventsPerTick: 1, maxEventsPerTick: 2",
    "max: 20, max: 21"
  })
  void resolve_otherSchema_isRefused(String from, String to) {
    Disclosure disclosure = disclosure(METER, Scope.POPULATION, HOUR, 0, whole(KWH_SUMS));
    assertThat(OutputMap.resolve(disclosure, edited(METER, from, to)).refusal())
        .isEqualTo(Refusal.SCHEMA_MISMATCH);
  }

  /** So wide that a step which compares columns or choices in pairs would never end. */
  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void resolveAndCheck_veryWideQuery_takeOnePass() {

    List<Attribute> attributes =
        IntStream.range(0, 200_000)
            .mapToObj(
                i ->
                    new Attribute(
                        "a" + i,
                        Attribute.Type.INTEGER,
                        0,
                        0,
                        9,
                        false,
                        false,
                        List.of(),
                        List.of(),
                        ""))
            .toList();
    List<Column> columns = attributes.stream().map(Column::totals).toList();
    Schema wide =
        new Schema(
            "Wide",
            HOUR,
            1,
            1,
            true,
            true,
            List.of(),
            attributes,
            List.of(),
            columns,
            List.of(),
            List.of(),
            SensorTerms.NONE,
            "");
    Opening[] sums = columns.stream().map(Plans::whole).toArray(Opening[]::new);
    List<Choice> choices =
        attributes.stream()
            .map(
                each ->
                    new Choice(
                        each.name(),
                        "open",
                        OptionKind.PUBLIC,
                        0,
                        HOUR,
                        0,
                        0,
                        Protocol.PAIRWISE,
                        null,
                        Limits.NONE))
            .toList();

    OutputMap map =
        OutputMap.resolve(disclosure(wide, Scope.POPULATION, HOUR, 0, sums), wide).value();

    assertThat(map.sources()).hasSameSizeAs(attributes);
    Policy policy = new Policy(null, 0, Long.MAX_VALUE, false, choices);
    assertThat(PolicyCheck.of(map, "service", Protocol.PAIRWISE, policy).isRefused()).isFalse();
  }

  @Test
  void addRows_addsUpWhatIsOpened() {
    Attribute activity = attribute(SENSOR, "activity");
    OutputMap map =
        map(
            SENSOR,
            Scope.POPULATION,
            HOUR,
            0,
            new Opening(
                Column.sums(attribute(SENSOR, "hrv"), null, null).id(), List.of(List.of(1))),
            new Opening(Column.histogram(activity, null).id(), List.of(List.of(0, 1), List.of(3))));
    long[] output = {100, 0, 0};
    map.addRows(new long[] {1, 2, 4, 8, 16, 32}, output);
    assertThat(output).containsExactly(102, 12, 32);
    assertThat(map.sources()).containsExactly("hrv", "activity");
  }

  @Test
  void isIdentity_onlyIfEveryElementIsItsOwnRowInOrder() {
    assertThat(kwhRows(List.of(List.of(0), List.of(1))).isIdentity()).isTrue();
    assertThat(kwhRows(List.of(List.of(1), List.of(0))).isIdentity()).isFalse();
    assertThat(kwhRows(List.of(List.of(0))).isIdentity()).isFalse();
    assertThat(kwhRows(List.of(List.of(1))).isIdentity()).isFalse();
  }

  private static OutputMap kwhRows(List<List<Integer>> rows) {
    return map(METER, Scope.POPULATION, HOUR, 0, new Opening(KWH_SUMS.id(), rows));
  }
}
