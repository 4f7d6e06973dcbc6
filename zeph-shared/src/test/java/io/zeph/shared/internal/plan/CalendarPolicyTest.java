package io.zeph.shared.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.policyfile.PolicyWriter;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.schema.TimeLength;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What calendar periods mean in schemas, policies and budgets. */
class CalendarPolicyTest {
  private static Schema schema(String tick, String option) {
    return SchemaParser.parse(
        "s.yaml",
        """
        name: Meter
        tick: %s
        maxEventsPerTick: 1
        streamAttributes: [{name: wh, type: integer, min: 0, max: 1000}]
        streamPolicyOptions:
          - {name: o, %s}
        """
            .formatted(tick, option));
  }

  private static Policy policy(Schema schema, String terms) {
    return PolicyParser.parse("p.yaml", "privacyPolicy: {wh: " + terms + "}", schema).policy();
  }

  private static Schema billing(String windows) {
    return schema("1m", "option: stream-aggregate, window: [" + windows + "]");
  }

  private static OutputMap map(Schema schema, String windows) {
    return OutputMap.resolve(
            new Disclosure(
                schema.name(),
                schema.tickMillis(),
                1,
                Disclosure.Scope.STREAM,
                List.of(Plans.whole(schema.columns().get(0))),
                List.of(),
                List.of(),
                CalendarWindowsTest.windows(windows),
                0),
            schema)
        .value();
  }

  private static long millis(String time) {
    return Instant.parse(time).toEpochMilli();
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          1mo, 1mo Asia/Kathmandu, true
          1mo, 1q UTC 1mo,         true
          1mo, 1y UTC -345m,       true
          1mo, 1mo UTC 1m,         false
          1mo, 31d UTC,            false
          1mo, 1w UTC,             false
          1mo, 1d UTC,             false
          1q,  1y UTC,             true
          1q,  1mo UTC,            false
          1q,  4mo UTC,            false
          1d,  1mo Europe/London,  true
          30m, 1mo UTC 15m,        true
          5m,  1d UTC 5m,          true
          1d,  1w UTC,             true
          2d,  1mo UTC,            false
          7h,  1mo UTC,            false
          1w,  1mo UTC,            false
          1w,  14d UTC,            true
          1w,  1d UTC,             false
          7d,  1w UTC,             true
          """)
  void window_allowsItsMultiples(String chosen, String asked, boolean allowed) {
    Schema schema = billing(chosen);
    assertThat(
            PolicyCheck.of(map(schema, asked), "app", Protocol.PAIRWISE, policy(schema, "o"))
                .refused())
        .isEqualTo(allowed ? null : Refusal.WINDOW_TOO_FINE);
  }

  @Test
  void ofWindow_takesAShortMonth_butNoSliverOfADay() {
    Schema schema = billing("1d, 1mo");
    // At 00:01 the clocks went back to 23:01, which leaves a day of one minute.
    OutputMap days = map(schema, "1d America/St_Johns");
    Window sliver = days.disclosure().windows().at(millis("2009-11-01T02:30:00Z"));
    OutputMap months = map(schema, "1mo America/Sao_Paulo");
    Window february = months.disclosure().windows().at(millis("2023-02-10T00:00:00Z"));

    assertThat(sliver.length()).isEqualTo(60_000);
    assertThat(PolicyCheck.ofWindow(days, policy(schema, "{option: o, window: 1d}"), sliver))
        .contains(Refusal.WINDOW_TOO_FINE);
    assertThat(PolicyCheck.ofWindow(months, policy(schema, "o"), february)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "1d UTC 1h, WINDOW_FIXED",
    "1w UTC, WINDOW_FIXED",
    "1mo UTC, WINDOW_FIXED",
    "1d +01:00 1h,"
  })
  void twoServer_takesOnlyItsOwnRounds(String asked, Refusal refusal) {
    Choice choice =
        new Choice(
            "wh",
            "o",
            OptionKind.AGGREGATE,
            3,
            86_400_000,
            0,
            0,
            Protocol.TWO_SERVER,
            null,
            Limits.NONE);
    assertThat(
            PolicyCheck.ofChoice(
                Disclosure.Scope.POPULATION,
                CalendarWindowsTest.windows(asked),
                0,
                Protocol.TWO_SERVER,
                choice))
        .isEqualTo(refusal);
  }

  @Test
  void policy_isWrittenAsItIsRead() {
    Schema schema = billing("1y, 3 months, 2w, 30d");
    Policy policy = policy(schema, "{option: o, window: 1q}");

    assertThat(schema.options().get(0).windows()).hasToString("[2w, 30d, 1q, 1y]");
    assertThat(PolicyParser.parse("p.yaml", PolicyWriter.yaml(policy, schema), schema).policy())
        .isEqualTo(policy);
    assertThatThrownBy(() -> policy(schema, "{option: o, window: 1mo}"))
        .hasMessageStartingWith("p.yaml:1:41:")
        .hasMessageContaining("Choose from 2w, 30d, 1q, 1y");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          7h | window: [1mo]                       | a tick that divides a day
          1h | window: [1M]                        | 1w, 1mo, 1q or 1y
          1h | window: [1.5mo]                     | 1w, 1mo, 1q or 1y
          1h | window: [11y]                       | 3660d
          1h | window: [1w], protocol: two-server  | offer 1d
          """)
  void schema_badWindow_namesPlaceAndWayOut(String tick, String terms, String advice) {
    assertThatThrownBy(() -> schema(tick, "option: aggregate, clients: [3], " + terms))
        .hasMessageStartingWith("s.yaml:6:57:")
        .hasMessageContaining(advice);
  }

  @Test
  void budget_followsTheCalendarInUtc() {
    Budget monthly = new Budget(1, TimeLength.parse("1mo").orElseThrow());
    Window march =
        CalendarWindowsTest.windows("1mo Europe/Berlin").at(millis("2024-03-10T00:00:00Z"));

    assertThat(new AttributeBudget("Meter", "wh", monthly).periodsOf(march))
        .containsExactly(
            new Window(millis("2024-02-01T00:00:00Z"), millis("2024-03-01T00:00:00Z")),
            new Window(millis("2024-03-01T00:00:00Z"), millis("2024-04-01T00:00:00Z")));
  }

  @Test
  void overflow_isJudgedByTheLongestMonth() {
    OutputMap months = map(billing("1mo"), "1mo UTC");
    int fitting = (int) (Long.MAX_VALUE / (31 * 1440 * 1000L * 1000_000));
    List<Distortion> shift = List.of(new Distortion("wh", 1000L * 1000_000 - 1000, 0));

    assertThat(Sensitivity.overflow(months, fitting, shift)).isEmpty();
    assertThat(Sensitivity.overflow(months, fitting + 1, shift)).isPresent();
  }
}
