package io.zeph.shared.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.Fixtures;
import io.zeph.shared.internal.plan.Condition.Operator;
import io.zeph.shared.internal.plan.Condition.Truth;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConditionTest {
  private static final Map<String, String> METADATA = Map.of("age", "9");

  private static Truth truth(Condition condition) {
    return condition.evaluate("s1", METADATA);
  }

  @ParameterizedTest
  @CsvSource({
    "EQUAL, FALSE, TRUE, FALSE", "NOT_EQUAL, TRUE, FALSE, TRUE", "LESS, FALSE, FALSE, TRUE",
    "AT_MOST, FALSE, TRUE, TRUE", "GREATER, TRUE, FALSE, FALSE", "AT_LEAST, TRUE, TRUE, FALSE"
  })
  void compare_numbers(Operator operator, Truth with8, Truth with9, Truth with10) {
    assertThat(List.of("8", "9", "10"))
        .map(value -> truth(new Condition.Compare("age", operator, value, true)))
        .containsExactly(with8, with9, with10);
  }

  @ParameterizedTest
  @CsvSource({"1, TRUE, FALSE", "2, FALSE, TRUE", "many, UNKNOWN, UNKNOWN"})
  void not_turnsOnlyWhatIsKnown(String rooms, Condition.Truth plain, Condition.Truth negated) {
    Condition one = new Condition.Compare("rooms", Condition.Operator.EQUAL, "1", true);

    assertThat(one.evaluate("s", Map.of("rooms", rooms))).isEqualTo(plain);
    assertThat(new Condition.Not(one).evaluate("s", Map.of("rooms", rooms))).isEqualTo(negated);
  }

  @Test
  void missingValue_isUnknownAsInSql() {
    Condition unknown = new Condition.Compare("region", Operator.EQUAL, "x", false);
    Condition never = new Condition.IsNull("age");
    assertThat(new Condition.Not(unknown).matches("s1", METADATA)).isFalse();
    assertThat(truth(new Condition.All(List.of(unknown, Condition.ALWAYS))))
        .isEqualTo(Truth.UNKNOWN);
    assertThat(truth(new Condition.All(List.of(unknown, never)))).isEqualTo(Truth.FALSE);
    assertThat(truth(new Condition.Any(List.of(unknown, never)))).isEqualTo(Truth.UNKNOWN);
    assertThat(truth(new Condition.Any(List.of(unknown, new Condition.IsNull("region")))))
        .isEqualTo(Truth.TRUE);
  }

  @Test
  void like_ofManyWildcards_endsOnTheLongestMetadata() {
    Map<String, String> metadata = Map.of("note", "a".repeat(20_000));

    assertThat(new Condition.Matches("note", "%a".repeat(499) + "b").matches("s", metadata))
        .isFalse();
    assertThat(new Condition.Matches("note", "%a".repeat(499)).matches("s", metadata)).isTrue();
    assertThat(new Condition.Matches("note", "%\\").matches("s", metadata)).isFalse();
    assertThat(truth(new Condition.Matches("note", "%"))).isEqualTo(Truth.UNKNOWN);
  }

  @Test
  void streamId_cannotBeOverriddenByMetadata() {
    Condition isS1 =
        new Condition.Compare(MetadataAttribute.STREAM_ID, Operator.EQUAL, "s1", false);
    assertThat(isS1.matches("s1", Map.of())).isTrue();
    assertThat(isS1.matches("s2", Map.of(MetadataAttribute.STREAM_ID, "s1"))).isFalse();
  }

  @Test
  void readsStreamId_findsItAtAnyDepth() {
    for (String name : List.of(MetadataAttribute.STREAM_ID, "region")) {
      Condition compare = new Condition.Compare(name, Condition.Operator.LESS, "m", false);
      Condition deep =
          new Condition.All(
              List.of(Condition.ALWAYS, new Condition.Any(List.of(new Condition.Not(compare)))));

      assertThat(List.of(compare, deep, new Condition.IsNull(name)))
          .map(Condition::readsStreamId)
          .containsOnly(name.equals(MetadataAttribute.STREAM_ID));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "POPULATION, 0, true, true",
    "POPULATION, 1, true, false",
    "STREAM, 0, true, false",
    "POPULATION, 0, false, false"
  })
  void choosesExactTotalById_onlyInAPopulationWithoutNoise(
      Disclosure.Scope scope, long epsilon, boolean byId, boolean chooses) {
    assertThat(
            Condition.choosesExactTotalById(
                Plans.disclosure(Fixtures.METER, scope, Fixtures.HOUR, epsilon),
                byId ? new Condition.IsNull(MetadataAttribute.STREAM_ID) : Condition.ALWAYS))
        .isEqualTo(chooses);
  }
}
