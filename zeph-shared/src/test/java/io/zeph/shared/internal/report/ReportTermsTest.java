package io.zeph.shared.internal.report;

import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.Fixtures.assertInvalid;
import static io.zeph.shared.internal.Fixtures.attribute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Opening;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.schema.TimeLength;
import java.security.SecureRandom;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTermsTest {
  private static final Schema SCHEMA =
      SchemaParser.parse(
          "schema",
          """
          name: S
          tick: 1h
          maxEventsPerTick: 1
          streamAttributes:
            - {name: x, type: integer, min: 0, max: 9, where: [low, lower], pairedWith: [y]}
            - {name: y, type: integer, min: 0, max: 9}
          predicates: [{name: low, attribute: x, below: 5}, {name: lower, attribute: x, below: 2}]
          """);
  private static final Column SUMS = Column.totals(attribute(SCHEMA, "x"));
  private static final Column LOW =
      Column.sums(attribute(SCHEMA, "x"), null, SCHEMA.predicates().get(0));
  private static final Choice X = choice("x", HOUR);

  @Test
  void of_reportsTheColumnsOfTwoServerAttributesAlone() {
    Choice pairwise =
        new Choice(
            "y", "o", OptionKind.AGGREGATE, 2, HOUR, 0, 0, Protocol.PAIRWISE, null, Limits.NONE);
    ReportTerms terms = of(X, pairwise);

    assertThat(terms.attributes()).containsExactly("x");
    assertThat(terms.choice("y")).isEmpty();
    assertThat(terms.roundMillis()).isEqualTo(HOUR);
    assertThat(terms.columns())
        .containsExactlyElementsOf(
            SCHEMA.columns().stream()
                .filter(each -> !each.sources().contains("y"))
                .map(Column::id)
                .toList());
    assertThat(terms.hash()).isNotNull().isNotEqualTo(of(choice("x", 2 * HOUR)).hash());
    assertThat(ReportTerms.of(SCHEMA, policy(pairwise), "app")).isEmpty();
  }

  @Test
  void of_onlyWhere_reportsNoOtherReading() {
    Limits low = new Limits("low", List.of(), 0, 0);
    Choice choice =
        new Choice("x", "o", OptionKind.AGGREGATE, 2, HOUR, 0, 0, Protocol.TWO_SERVER, null, low);

    assertThat(of(choice).columns()).containsExactly(LOW.id());
  }

  @Test
  void of_refusesWhatNoDeviceCanReport() {
    Policy sealed =
        new Policy(
            null,
            0,
            HOUR,
            false,
            List.of(X),
            List.of(),
            PrivateKeys.generate(new SecureRandom()).publicKeys());

    assertThat(of(choice("x", Windows.MAX_SIZE_MILLIS)).isModest()).isTrue();
    assertInvalid(() -> of(choice("x", Windows.MAX_SIZE_MILLIS + HOUR)))
        .hasMessageContaining("3660 days");
    assertInvalid(() -> of(X, choice("y", 2 * HOUR))).hasMessageContaining("the same window");
    assertInvalid(() -> of(noisy("o", 1))).hasMessageContaining("periods of a budget");
    assertInvalid(() -> ReportTerms.of(SCHEMA, sealed, "app")).hasMessageContaining("recipient");
  }

  @ParameterizedTest
  @CsvSource({"0, 1, 2, 2", "1, 0, 2, 2", "1, 1, 0, 0", "2, 1, 3, 3", "1, 1, 2, 4"})
  void terms_haveOneWindowOfWholeTicks(long tick, int events, long first, long second) {
    List<Choice> choices = List.of(choice("x", first), choice("y", second));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> new ReportTerms("app", "S", tick, events, List.of(), choices));
  }

  @Test
  void isModest_upTo64KiB_andTenThousandPeriods() {
    String name = "o".repeat(60_000);
    String longest = name + "o".repeat(65_536 - terms(noisy(name, HOUR)).encodedLength());

    assertThat(List.of(noisy(longest, HOUR), noisy("o", HOUR / 10_000), noisy("o", 0)))
        .allMatch(choice -> terms(choice).isModest());
    assertThat(List.of(noisy(longest + "o", HOUR), noisy("o", HOUR / 10_000 - 1)))
        .noneMatch(choice -> terms(choice).isModest());
  }

  @Test
  void agreeWith_needsTheSameChoiceForEachAttribute() {
    ReportTerms terms = of(X);

    assertThat(terms.agreeWith(policy(X), Set.of("x"))).isTrue();
    assertThat(terms.agreeWith(policy(choice("x", 2 * HOUR)), Set.of("x"))).isFalse();
    assertThat(terms.agreeWith(policy(X), Set.of("x", "y"))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "app, S, 60, 1, true,", "ads, S, 60, 1, true, WRONG_SERVICE",
        "app, T, 60, 1, true, SCHEMA_MISMATCH",
    "app, S, 30, 1, true, SCHEMA_MISMATCH", "app, S, 60, 2, true, SCHEMA_MISMATCH",
        "app, S, 60, 1, false, SCHEMA_MISMATCH"
  })
  void allow_onlyWhatWasReportedForThatService(
      String service,
      String schema,
      int tickMinutes,
      int events,
      boolean reported,
      Refusal refusal) {
    ReportTerms terms =
        new ReportTerms(
            service,
            schema,
            tickMinutes * 60_000L,
            events,
            List.of((reported ? SUMS : LOW).id()),
            List.of(X));
    Disclosure disclosure =
        new Disclosure(
            "S",
            HOUR,
            1,
            Disclosure.Scope.POPULATION,
            List.of(new Opening(SUMS.id(), List.of(List.of(1)))),
            List.of(),
            List.of(),
            new Windows(HOUR, Windows.UTC),
            0);

    assertThat(terms.allow(OutputMap.resolve(disclosure, SCHEMA).value(), "app").refused())
        .isEqualTo(refusal);
  }

  @Test
  void hash_tellsACalendarPeriodFromAFixedOne() {
    assertThat(
            Stream.of("1ms", "1w", "1mo")
                .map(text -> new Budget(1, TimeLength.parse(text).orElseThrow()))
                .map(
                    budget ->
                        new Choice(
                            "x",
                            "o",
                            OptionKind.DP_AGGREGATE,
                            2,
                            HOUR,
                            0,
                            0,
                            Protocol.TWO_SERVER,
                            budget,
                            Limits.NONE))
                .map(
                    choice ->
                        new ReportTerms("app", "Meter", HOUR, 1, List.of(), List.of(choice))
                            .hash()))
        .doesNotHaveDuplicates();
  }

  private static Choice choice(String attribute, long window) {
    return new Choice(
        attribute,
        "o",
        OptionKind.AGGREGATE,
        2,
        window,
        0,
        0,
        Protocol.TWO_SERVER,
        null,
        Limits.NONE);
  }

  private static Choice noisy(String option, long period) {
    return new Choice(
        "x",
        option,
        OptionKind.DP_AGGREGATE,
        2,
        HOUR,
        0,
        0,
        Protocol.TWO_SERVER,
        new Budget(1, period),
        Limits.NONE);
  }

  private static Policy policy(Choice... choices) {
    return new Policy(null, 0, Long.MAX_VALUE, false, List.of(choices));
  }

  private static ReportTerms of(Choice... choices) {
    return ReportTerms.of(SCHEMA, policy(choices), "app").orElseThrow();
  }

  private static ReportTerms terms(Choice choice) {
    return new ReportTerms("app", "S", HOUR, 1, List.of(), List.of(choice));
  }
}
