package io.zeph.shared.internal.plan;

import static io.zeph.shared.internal.Fixtures.DAY;
import static io.zeph.shared.internal.Fixtures.HOUR;
import static io.zeph.shared.internal.Fixtures.METER;
import static io.zeph.shared.internal.Fixtures.SENSOR;
import static io.zeph.shared.internal.Fixtures.attribute;
import static io.zeph.shared.internal.Fixtures.policy;
import static io.zeph.shared.internal.plan.Plans.KWH_SUMS;
import static io.zeph.shared.internal.plan.Plans.map;
import static io.zeph.shared.internal.plan.Plans.whole;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.plan.Disclosure.Scope;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.OptionKind;
import io.zeph.shared.internal.schema.Protocol;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyCheckTest {
  private static final OutputMap HOURLY = map(METER, Scope.POPULATION, HOUR, 0, whole(KWH_SUMS));

  private static Checked<Demands> check(OutputMap map, Policy policy) {
    return PolicyCheck.of(map, "app", Protocol.PAIRWISE, policy);
  }

  @ParameterizedTest
  @CsvSource({
    "priv, POPULATION, 24, 0, ATTRIBUTE_PRIVATE",
    "aggr, POPULATION, 48, 0,",
    "aggr, POPULATION, 1, 0, WINDOW_TOO_FINE",
    "aggr, POPULATION, 36, 0, WINDOW_TOO_FINE",
    "aggr, STREAM, 24, 0, NEEDS_POPULATION",
    "aggr, EVENTS, 24, 0, NOT_PUBLIC",
    "'{option: billing, window: 1d}', STREAM, 24, 0,",
    "billing, EVENTS, 24, 0, NOT_PUBLIC",
    "open, EVENTS, 1, 0,",
    "noisy, POPULATION, 24, 1000000,",
    "noisy, POPULATION, 24, 0, NEEDS_NOISE",
    "noisy, POPULATION, 24, 1000001, EPSILON_ABOVE_BUDGET",
    "noisy, STREAM, 24, 0, NEEDS_POPULATION"
  })
  void of_allowsOnlyWhatWasChosen(
      String option, Scope scope, int hours, long epsilon, Refusal refusal) {
    Opening[] openings = scope == Scope.EVENTS ? new Opening[0] : new Opening[] {whole(KWH_SUMS)};
    assertThat(
            check(
                    map(METER, scope, hours * HOUR, epsilon, openings),
                    policy(METER, "kwh: " + option))
                .refused())
        .isEqualTo(refusal);
  }

  @Test
  void of_otherService_isRefused() {
    List<Choice> choices = policy(METER, "kwh: open").choices();
    assertThat(check(HOURLY, new Policy("app", 0, DAY, false, choices)).isRefused()).isFalse();
    assertThat(check(HOURLY, new Policy("ads", 0, DAY, false, choices)).refusal())
        .isEqualTo(Refusal.WRONG_SERVICE);
  }

  @Test
  void of_jointColumn_needsEverySource() {
    Policy policy = policy(SENSOR, "heartrate: aggr");
    assertThat(SENSOR.columns().stream().filter(column -> column.sources().size() > 1))
        .map(
            column ->
                check(map(SENSOR, Scope.POPULATION, HOUR, 0, whole(column)), policy).refused())
        .containsOnly(Refusal.ATTRIBUTE_PRIVATE);
  }

  @Test
  void of_severalChoices_demandsTheStrictest() {
    Column pairs = Column.pairs(attribute(SENSOR, "heartrate"), attribute(SENSOR, "hrv"));
    Policy policy =
        policy(SENSOR, "heartrate: {option: aggr, clients: 100}, hrv: {option: aggr, clients: 10}");
    assertThat(check(map(SENSOR, Scope.POPULATION, HOUR, 0, whole(pairs)), policy).value())
        .isEqualTo(
            new Demands(
                true,
                true,
                100,
                300_000,
                0,
                Set.of("heartrate", "hrv"),
                Map.of(),
                List.of(),
                Set.of()));
  }

  @Test
  void of_publicStream_hidesNobodyAndSkipsTheLedger() {
    assertThat(check(HOURLY, policy(METER, "kwh: open")).value())
        .isEqualTo(new Demands(false, false, 0, 0, 0, Set.of(), Map.of(), List.of(), Set.of()));
  }

  @Test
  void of_noisyChoice_isChargedToItsBudget() {
    Demands demands =
        check(map(METER, Scope.POPULATION, DAY, 1, whole(KWH_SUMS)), policy(METER, "kwh: noisy"))
            .value();
    assertThat(demands.budgets()).isEqualTo(Map.of("kwh", new Budget(1_000_000, DAY)));
    assertThat(demands.exclusive()).isEmpty();
  }

  @Test
  void ofWindow_outsideValidityOrCutShort_isRefused() {
    Policy policy =
        new Policy(
            null,
            HOUR,
            2 * HOUR,
            false,
            policy(METER, "kwh: {option: aggr, window: 1h}").choices());
    assertThat(PolicyCheck.ofWindow(HOURLY, policy, new Window(HOUR, 2 * HOUR))).isEmpty();
    assertThat(PolicyCheck.ofWindow(HOURLY, policy, new Window(0, HOUR)))
        .contains(Refusal.OUTSIDE_VALIDITY);
    assertThat(PolicyCheck.ofWindow(HOURLY, policy, new Window(2 * HOUR, 3 * HOUR)))
        .contains(Refusal.OUTSIDE_VALIDITY);
    assertThat(PolicyCheck.ofWindow(HOURLY, policy, new Window(HOUR, 3 * HOUR / 2)))
        .contains(Refusal.WINDOW_TOO_FINE);
  }

  @ParameterizedTest
  @CsvSource({
    "TWO_SERVER, TWO_SERVER, 2, 2, UTC,",
    "TWO_SERVER, TWO_SERVER, 2, 4, UTC, WINDOW_FIXED",
    "TWO_SERVER, TWO_SERVER, 2, 2, +01:00, WINDOW_FIXED",
    "TRUSTEES, TRUSTEES, 2, 4, +01:00,",
    "TRUSTEES, PAIRWISE, 2, 2, UTC, WRONG_PROTOCOL",
    "PAIRWISE, PAIRWISE, 0, 2, UTC, WINDOW_TOO_FINE"
  })
  void of_holdsTheProtocolAndItsWindows(
      Protocol chosen, Protocol planned, int chosenHours, int hours, String zone, Refusal refusal) {
    Disclosure disclosure =
        new Disclosure(
            METER.name(),
            METER.tickMillis(),
            METER.maxEventsPerTick(),
            Scope.POPULATION,
            List.of(whole(KWH_SUMS)),
            List.of(),
            List.of(),
            new Windows(hours * HOUR, zone),
            0);
    Policy policy = policyOf(choice("kwh", OptionKind.AGGREGATE, chosen, chosenHours * HOUR));

    assertThat(
            PolicyCheck.of(OutputMap.resolve(disclosure, METER).value(), "app", planned, policy)
                .refused())
        .isEqualTo(refusal);
  }

  @Test
  void protocolOf_isThatOfAHiddenAttributeThatIsRead() {
    Choice other = choice("other", OptionKind.AGGREGATE, Protocol.TWO_SERVER, HOUR);
    Choice hidden = choice("kwh", OptionKind.AGGREGATE, Protocol.TRUSTEES, HOUR);
    Choice open = choice("kwh", OptionKind.PUBLIC, Protocol.PAIRWISE, HOUR);

    assertThat(PolicyCheck.protocolOf(HOURLY, policyOf(other, hidden))).contains(Protocol.TRUSTEES);
    assertThat(PolicyCheck.protocolOf(HOURLY, policyOf(open))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "true, false, false, named,",
    "true, false, false, ,",
    "true, false, false, other, NO_TRUSTED_TRUSTEE",
    "false, false, true, other,",
    "false, true, true, named,",
    "false, true, true, other, NO_TRUSTED_TRUSTEE",
    "false, true, false, , WRONG_RECIPIENT"
  })
  void ofParties_needsTheRecipient_andANamedTrusteeIfAnyIsReliedOn(
      boolean hidden,
      boolean wantsRecipient,
      boolean hasRecipient,
      String trustee,
      Refusal refusal) {
    PublicKeys doctor = PrivateKeys.generate(new SecureRandom()).publicKeys();
    Policy policy =
        new Policy(
            null, 0, DAY, false, List.of(), List.of("named"), wantsRecipient ? doctor : null);
    Demands demands = new Demands(hidden, hidden, 0, 0, 0, Set.of(), Map.of(), List.of(), Set.of());

    assertThat(
            PolicyCheck.ofParties(
                policy,
                demands,
                trustee == null ? null : List.of(trustee),
                hasRecipient ? doctor : null))
        .isEqualTo(Optional.ofNullable(refusal));
  }

  private static Choice choice(String attribute, OptionKind kind, Protocol protocol, long window) {
    return new Choice(attribute, "option", kind, 2, window, 0, 0, protocol, null, Limits.NONE);
  }

  private static Policy policyOf(Choice... choices) {
    return new Policy(null, 0, DAY, false, List.of(choices));
  }
}
