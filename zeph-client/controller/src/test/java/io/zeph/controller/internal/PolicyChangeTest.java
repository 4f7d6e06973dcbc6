package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.AGGREGATE;
import static io.zeph.controller.internal.Deployment.HOUR;
import static io.zeph.controller.internal.Deployment.hour;
import static io.zeph.controller.internal.Deployment.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.PolicyText;
import io.zeph.controller.QueryInfo;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.internal.message.FormerMetadata;
import io.zeph.shared.internal.plan.Condition;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PolicyChangeTest extends HostFixture {
  @Test
  void withdrawal_betweenReadyAndToken_takesReadyBackEvenAfterACrash() {
    Server server = zeph.plan(homes(4)).publish();
    server.ask(FIRST);
    zeph.setPolicy("home0", PolicyText.PRIVATE);
    zeph.restart();

    assertThat(zeph.send().verdicts())
        .containsExactly("ready", "ready", "ready", "attribute_private");
    assertThat(server.fix(FIRST, 0, 1, 2, 3).tokens()).hasSize(3);
    assertThat(zeph.reports().releases("home0")).isEmpty();
  }

  @Test
  void higherMinimum_appliesAtOnceToEarlierWindows() {
    Server server = zeph.plan(homes(4)).publish();
    server.ask(FIRST);
    zeph.now += 5 * HOUR;
    zeph.setPolicy("home0", policy("{option: aggr, clients: 4, window: 1h}"));

    assertRefused(zeph.send(), "floor_too_low");
    assertThat(server.verdict(SECOND)).isEqualTo("floor_too_low");
  }

  @Test
  void ownCertificateExpiring_betweenReadyAndToken_getsNoToken() {
    List<String> homes = homes(4);
    Server server = zeph.plan(homes).publish();
    PublicKeys keys = Trust.parseUnverified(zeph.certificates.get("home0")).keys();
    Bytes brief =
        zeph.issuer.issue(Role.OWNER, "home0", keys, Deployment.at(0), Deployment.at(1000));
    zeph.host.apply(zeph.now, registry -> registry.installCertificates(Map.of("home0", brief)));
    server.ask(FIRST);
    zeph.now += 2000;

    assertThat(server.fix(FIRST, 0, 1, 2, 3).verdicts()).containsExactly("certificate_invalid");
    assertThat(zeph.certificates.get("home0")).isEqualTo(brief);
  }

  @Test
  void loosening_coversOnlyLaterWindowsUnlessBackfill() {
    List<String> homes = zeph.enrol("home", 3, policy("{option: aggr, clients: 3, window: 1d}"));
    Server server = zeph.plan(homes).publish();
    zeph.now += HOUR + 1;
    zeph.setPolicy("home0", policy(AGGREGATE));
    zeph.restart();

    assertThat(server.verdict(SECOND)).isEqualTo("backfill_not_allowed");
    assertThat(server.verdict(THIRD)).isEqualTo("ready");
    zeph.setPolicy("home0", policy(AGGREGATE).withBackfill());
    assertThat(server.verdict(SECOND)).isEqualTo("ready");
  }

  @Test
  void change_thatLeavesAnAttributeAlone_keepsItsEarlierWindows() {
    Server server = zeph.plan(homes(3)).publish();
    zeph.now += 5 * HOUR;
    zeph.setPolicy("home0", policy(AGGREGATE, "use"));

    assertThat(server.verdict(FIRST)).isEqualTo("ready");
    assertThat(server.verdict(hour(-1))).isEqualTo("backfill_not_allowed");
  }

  @Test
  void withdrawalUndone_doesNotReopenEarlierData() {
    Server server = zeph.plan(homes(3)).publish();
    zeph.now += 5 * HOUR;
    zeph.setPolicy("home0", PolicyText.PRIVATE);
    zeph.now -= 9 * HOUR;
    zeph.setPolicy("home0", policy(AGGREGATE));

    assertThat(server.verdict(FIRST)).isEqualTo("backfill_not_allowed");
    assertThat(server.verdict(hour(5))).isEqualTo("ready");
  }

  @Test
  void largerBudget_doesNotCoverEarlierData() {
    Server server = zeph.plan(homes(3, "noisy")).noisy(2).publish();
    server.run(FIRST);
    zeph.now += 2 * HOUR;
    zeph.setPolicy("home0", policy("{option: lavish}"));

    assertThat(server.verdict(SECOND)).isEqualTo("budget_exhausted");
    assertThat(server.verdict(THIRD)).isEqualTo("ready");
  }

  @Test
  void validityAndService_areEnforced() {
    Server server = zeph.plan(homes(3)).publish();
    String choices = policy(AGGREGATE).yaml();
    zeph.setPolicy("home0", PolicyText.of("p", choices + "validTo: " + Deployment.at(HOUR)));

    assertThat(server.verdict(SECOND)).isEqualTo("outside_validity");
    assertThat(server.verdict(FIRST)).isEqualTo("ready");
    zeph.setPolicy("home0", PolicyText.of("p", choices + "service: other"));
    assertRefused(zeph.send(), "wrong_service");
  }

  @Test
  void metadataChange_movesTheStreamInWindowsThatStartLater() {
    Condition unplaced = new Condition.IsNull("region");
    Server server = zeph.plan(homes(3)).with(p -> p.filter = unplaced).publish();
    server.ask(FIRST);
    assertThat(zeph.reports().queries("home0"))
        .containsExactly(
            new QueryInfo(
                "analytics",
                "Hourly",
                "population",
                List.of("use"),
                Duration.ofHours(1),
                BigDecimal.ZERO,
                3,
                3,
                null,
                List.of(),
                null));
    zeph.host.apply(
        SECOND.start() + 1, registry -> registry.setMetadata("home0", Map.of("region", "north")));
    zeph.now += Deployment.DAY;
    zeph.restart();
    Condition placed = new Condition.Not(unplaced);
    Server north =
        zeph.plan(List.of("home0", "home1", "home2"))
            .named("North")
            .with(p -> p.filter = placed)
            .publish();

    assertThat(server.fix(FIRST, 0, 1, 2).tokens()).hasSize(3);
    assertThat(Stream.of(SECOND, THIRD))
        .map(north::verdict)
        .containsExactly("metadata_mismatch", "ready");
    assertThat(Stream.of(SECOND, THIRD))
        .map(server::verdict)
        .containsExactly("ready", "metadata_mismatch");
    assertThat(zeph.reports().queries("home0"))
        .extracting(QueryInfo::refusal)
        .containsExactlyInAnyOrder("metadata_mismatch", null);
  }

  @Test
  void queries_ofAStream_endWithTheirPlan_andWithItsOwner() {
    List<String> homes = homes(4);
    Server hourly = zeph.plan(homes).publish();
    zeph.plan(homes.subList(0, 3)).named("Three").publish();
    zeph.restart();
    assertThat(queriesOf("home0")).containsExactly("Hourly", "Three");
    assertThat(queriesOf("home3")).containsExactly("Hourly");

    zeph.host.process(List.of(hourly.retirement(zeph.service)), zeph.now);
    assertThat(queriesOf("home0")).containsExactly("Three");
    assertThat(queriesOf("home3")).isEmpty();

    zeph.host.apply(zeph.now, registry -> registry.erase("home0"));
    homes(1);
    assertThat(queriesOf("home0")).isEmpty();
    assertThat(queriesOf("home1")).containsExactly("Three");
  }

  private List<String> queriesOf(String stream) {
    return zeph.reports().queries(stream).stream().map(QueryInfo::query).toList();
  }

  @Test
  void metadata_thatChangesTooOften_isRefused_butAWithdrawalIsNot() {
    homes(1);

    assertThatThrownBy(
            () -> {
              for (int i = 0; i <= FormerMetadata.MAX_PER_STREAM; i++) {
                Map<String, String> values = Map.of("region", "x".repeat(250) + i);
                zeph.host.apply(++zeph.now, registry -> registry.setMetadata("home0", values));
              }
            })
        .hasMessageContaining("has changed too often");
    assertThatNoException().isThrownBy(() -> zeph.setPolicy("home0", PolicyText.PRIVATE));
  }
}
