package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.FormerQueryInfo;
import io.zeph.controller.PolicyInfo;
import io.zeph.controller.PolicyText;
import io.zeph.controller.QueryInfo;
import io.zeph.controller.ReleaseInfo;
import io.zeph.controller.internal.ControllerViews;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.server.internal.message.Command;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.tests.world.Device;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a controller tells the owner of the stream s0, held against the rows that come out. */
class OwnerViewsTest extends Fleet {
  private List<Device> devices;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          privacyPolicy: {}                                                | attribute_private
          privacyPolicy: {level: noisy}                                    | needs_noise
          privacyPolicy: {level: {option: aggr, clients: 10}}              | floor_too_low
          {service: other, privacyPolicy: {level: open}}                   | wrong_service
          {validTo: '2025-03-01T12:02:00Z', privacyPolicy: {level: open}}  | outside_validity
          {trustees: [nobody], privacyPolicy: {level: held}}               | terms_changed
          """)
  void queryThatDroppedTheOwner_hasItsReason(String policy, String obstacle) {
    start(AT_LEAST_3, TOTALS);

    choose(policy);
    run(1, 3);

    assertThat(outcomes()).startsWith("15/4").endsWith("14/3");
    assertThat(queries()).isEmpty();
    assertThat(former()).extracting(FormerQueryInfo::obstacle).containsExactly(obstacle);
  }

  @Test
  void privateForAWhile_leavesTwoRuns_andItsEarlierTerms() {
    start(AT_LEAST_3, TOTALS);
    host.host().apply(world.now(), registry -> registry.withdrawPolicy("s0"));
    run(1, 1);

    assertThat(policy().earlierChoices())
        .contains(
            new PolicyInfo.AttributeChoice(
                "level", "aggr", "aggregate", "pairwise", 3, Duration.ofMinutes(1)));
    choose(AT_LEAST_3);
    run(2, 4);

    assertThat(outcomes()).containsExactly("15/4", "14/3", "14/3", "15/4", "15/4");
    List<ReleaseInfo> releases = view(views -> views.releases("s0"));
    assertThat(releases)
        .map(run -> List.of(run.from().toEpochMilli(), run.until().toEpochMilli()))
        .containsExactly(List.of(minute(0), minute(1)), List.of(minute(3), minute(5)));
    assertThat(former()).isEmpty();
  }

  @Test
  void endedQuery_blamesNothing() {
    start(AT_LEAST_3, TOTALS);
    world.submit(id -> new Command.Terminate(id, "q"));
    run(1, 2);

    Instant until =
        Instant.parse(
            world.rows("q").get(outcomes().lastIndexOf("15/4")).get("window_end").asText());
    assertThat(former())
        .containsExactly(new FormerQueryInfo("service", "q", List.of("level"), until, null, null));
  }

  @Test
  void queryThatLostTheOwnerToAnother_namesIt_andNotTheOwnersMove() {
    devices = new ArrayList<>(enrol(4, AT_LEAST_3));
    devices.addAll(enrol(host, 3, AT_LEAST_3, Map.of("region", "north")));
    launch(TOTALS.replace(" q ", " rival ") + " WHERE region = 'north'");
    launch(TOTALS);
    run(0, 0);

    host.host()
        .apply(world.now(), registry -> registry.setMetadata("s0", Map.of("region", "north")));
    run(1, 3);

    assertThat(outcomes()).startsWith("15/4").endsWith("14/3");
    assertThat(outcomes("rival")).endsWith("113/4");
    assertThat(former())
        .map(each -> List.of(each.query(), each.obstacle(), each.heldBy()))
        .containsExactly(List.of("q", "attribute_in_use", "rival"));
  }

  @Test
  void spentBudget_isGivenAsTheReason_whileThePlanStillListsTheOwner() {
    start(NOISY, TOTALS.replace(" q ", " q WITH (EPSILON = 1) "));
    assertThat(queries()).extracting(QueryInfo::refusal).containsOnlyNulls().hasSize(1);

    run(1, 2);

    assertThat(outcomes().get(2)).doesNotContain("/");
    assertThat(queries()).extracting(QueryInfo::refusal).containsExactly("budget_exhausted");
  }

  @Test
  void withdrawal_keepsServiceDatesTrusteesAndRecipient_butNotBackfill() {
    String recipient = RecipientText.format(PrivateKeys.generate(world.random()).publicKeys());
    enrol(
        1,
        AT_LEAST_3
            + "serviceID: service\nvalidFrom: 2025-01-01\nvalidTo: 2030-01-01\nbackfill: true\n"
            + "trustees: [notary]\nrecipient: "
            + recipient);
    PolicyInfo before = policy();

    host.host().apply(world.now(), registry -> registry.withdrawPolicy("s0"));
    assertThat(policy().choices()).isEmpty();
    assertThat(policy().backfill()).isFalse();
    // The page shares again by editing this text.
    choose(policy().yaml() + "\n");

    assertThat(policy())
        .usingRecursiveComparison()
        .comparingOnlyFields("service", "validFrom", "validUntil", "trustees", "recipient")
        .isEqualTo(before);
    assertThat(policy().recipient()).isEqualTo(recipient);
  }

  private void start(String policy, String query) {
    devices = enrol(4, policy);
    launch(query);
    run(0, 0);
  }

  private void run(int firstMinute, int lastMinute) {
    for (int minute = firstMinute; minute <= lastMinute; minute++) {
      report(minute, devices);
      settle(minute);
    }
  }

  private void choose(String policy) {
    host.host()
        .apply(world.now(), registry -> registry.setPolicy("s0", PolicyText.of("p", policy)));
    world.settle();
  }

  private PolicyInfo policy() {
    return view(views -> views.policy("s0"));
  }

  private List<QueryInfo> queries() {
    return view(views -> views.queries("s0"));
  }

  private List<FormerQueryInfo> former() {
    return view(views -> views.formerQueries("s0"));
  }

  private <T> T view(Function<ControllerViews, T> question) {
    return host.host().inspect(world.now(), question);
  }
}
