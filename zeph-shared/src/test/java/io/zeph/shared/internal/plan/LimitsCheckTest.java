package io.zeph.shared.internal.plan;

import static io.zeph.shared.internal.Fixtures.DAY;
import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.Fixtures.SENSOR;
import static io.zeph.shared.internal.Fixtures.attribute;
import static io.zeph.shared.internal.Fixtures.edited;
import static io.zeph.shared.internal.Fixtures.policy;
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
import io.zeph.shared.internal.schema.Predicate;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.schema.Term;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitsCheckTest {
  private static final Attribute RATE = attribute(SENSOR, "heartrate");
  private static final Predicate RESTING = SENSOR.predicates().get(0);
  private static final Opening SUMS = whole(Column.sums(RATE, null, null));

  private static Checked<Demands> check(String option, Scope scope, Opening opening) {
    Policy policy =
        policy(
            SENSOR,
            "altitude: open, activity: open, heartrate: {window: 1h, option: " + option + "}");
    return PolicyCheck.of(map(SENSOR, scope, HOUR, 0, opening), "app", Protocol.PAIRWISE, policy);
  }

  private static Opening buckets(Integer... merged) {
    return new Opening(Column.histogram(RATE, null).id(), List.of(List.of(merged)));
  }

  @Test
  void onlyWhere_refusesOtherReadings() {
    assertThat(
            check("atRest", Scope.POPULATION, whole(Column.sums(RATE, null, RESTING))).isRefused())
        .isFalse();
    assertThat(check("atRest", Scope.POPULATION, SUMS).refusal())
        .isEqualTo(Refusal.PREDICATE_REQUIRED);
  }

  @Test
  void mergedBuckets_refuseSumsAndFinerRows() {
    assertThat(check("zones", Scope.STREAM, buckets(3, 4, 5, 6)).isRefused()).isFalse();
    assertThat(
            List.of(
                SUMS,
                buckets(3, 4, 5),
                buckets(2, 3, 4, 5, 6),
                whole(Column.squares(RATE, null, null))))
        .map(opening -> check("zones", Scope.STREAM, opening).refused())
        .containsOnly(Refusal.BUCKETS_TOO_FINE);
  }

  @Test
  void mergedBuckets_refuseAPredicateThatSplitsThem() {
    Schema schema =
        edited(
            edited(
                SENSOR,
                "predicates:",
                "predicates:\n  - {name: slow, attribute: heartrate, below: 65}"),
            "where: [resting]",
            "where: [resting, slow]");
    Opening count =
        new Opening(Column.sums(RATE, null, schema.predicates().get(0)).id(), List.of(List.of(0)));
    assertThat(
            LimitsCheck.of(
                map(schema, Scope.STREAM, DAY, 0, count),
                policy(schema, "heartrate: zones").choices().get(0)))
        .isEqualTo(Refusal.BUCKETS_TOO_FINE);
  }

  @ParameterizedTest
  @CsvSource({"shifted, 20, 0", "perturbed, 0, 200"})
  void distortion_allowsOnlyTheStreamsOwnSum(String option, long shift, long perturb) {
    assertThat(check(option, Scope.STREAM, SUMS).value().distortions())
        .containsExactly(new Distortion("heartrate", shift, perturb));
    assertThat(check(option, Scope.POPULATION, SUMS).refusal())
        .isEqualTo(Refusal.DISTORTION_REQUIRED);
    assertThat(
            List.of(
                Column.squares(RATE, null, null),
                Column.histogram(RATE, null),
                Column.sums(RATE, null, RESTING),
                Column.sums(RATE, attribute(SENSOR, "altitude"), null)))
        .map(column -> check(option, Scope.STREAM, whole(column)).refused())
        .containsOnly(Refusal.DISTORTION_REQUIRED);
  }

  @Test
  void anyLimit_refusesSingleReadings() {
    assertThat(
            LimitsCheck.of(
                map(SENSOR, Scope.EVENTS, HOUR, 0),
                policy(SENSOR, "heartrate: zones").choices().get(0)))
        .isEqualTo(Refusal.NOT_PUBLIC);
  }

  @Test
  void mergedBuckets_allowACount_andOtherValuesByThem() {
    Attribute altitude = attribute(SENSOR, "altitude");
    Column byAltitude = Column.sums(RATE, altitude, null);
    List<Integer> upper =
        IntStream.range(1, byAltitude.cells())
            .mapToObj(at -> byAltitude.element(at, Term.X))
            .toList();
    OutputMap halves =
        map(
            SENSOR,
            Scope.STREAM,
            HOUR,
            0,
            new Opening(byAltitude.id(), List.of(List.of(1), upper)));
    Limits oneEdge =
        new Limits(null, List.of(altitude.min(), altitude.edges().get(1), altitude.max()), 0, 0);
    Choice choice =
        new Choice(
            "altitude",
            "halves",
            OptionKind.AGGREGATE,
            2,
            HOUR,
            0,
            0,
            Protocol.PAIRWISE,
            null,
            oneEdge);

    assertThat(LimitsCheck.of(halves, choice)).isNull();
    assertThat(
            check("zones", Scope.STREAM, new Opening(SUMS.column(), List.of(List.of(0)))).refused())
        .isNull();
  }

  @Test
  void mergedBuckets_endingAtTheMaximum_doNotSetItsBucketApart() {
    Schema schema =
        SchemaParser.parse(
            "schema.yaml",
            """
            name: Rated
            tick: 1h
            bucketPerValue: true
            streamAttributes:
              - {name: stars, type: integer, min: 1, max: 5, aggregations: hist, buckets: {width: 1}}
            streamPolicyOptions:
              - {name: halves, option: stream-aggregate, window: 1h, limits: {stars: {buckets: {width: 2}}}}
            """);
    Column histogram = Column.histogram(attribute(schema, "stars"), null);
    Policy policy = policy(schema, "stars: halves");
    Function<List<List<Integer>>, Checked<Demands>> check =
        rows ->
            PolicyCheck.of(
                map(schema, Scope.STREAM, HOUR, 0, new Opening(histogram.id(), rows)),
                "app",
                Protocol.PAIRWISE,
                policy);

    assertThat(check.apply(List.of(List.of(0, 1), List.of(2, 3, 4))).refused()).isNull();
    assertThat(check.apply(List.of(List.of(0, 1), List.of(2, 3), List.of(4))).refused())
        .isEqualTo(Refusal.BUCKETS_TOO_FINE);
  }
}
