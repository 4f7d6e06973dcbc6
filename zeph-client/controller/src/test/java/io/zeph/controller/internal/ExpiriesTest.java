package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.shared.Expiry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a controller says will run out, and when. */
class ExpiriesTest extends HostFixture {
  @Test
  void configuredCertificates_areListed_andAListOnlyOnceItIsAskedFor() {
    PublicKeys notary = freshKeys();
    zeph.trustees =
        List.of(
            zeph.issuer.issue(Role.TRUSTEE, "notary", notary, day(0), day(90)),
            zeph.issuer.issue(Role.TRUSTEE, "notary", notary, day(0), day(9)));
    zeph.restart();
    assertThat(zeph.host.expiries(zeph.now))
        .containsExactly(
            new Expiry("issuer_certificate", "", day(3650)),
            new Expiry("service_certificate", "analytics", day(365)),
            new Expiry("trustee_certificate", "notary", day(90)));

    for (int days : List.of(7, 14)) {
      zeph.host.addRevocations(zeph.issuer.revocationList(List.of(), day(0), day(days)), zeph.now);
      assertThat(times("revocation_list")).containsExactly(day(days));
    }
  }

  @Test
  void firstOwnersCertificate_countsUntilItIsRenewed() {
    homes(2);
    certify("home1", 5);
    assertThat(times("owner_certificate")).containsExactly(day(5));
    zeph.now += 6 * Deployment.DAY;
    assertThat(times("owner_certificate")).containsExactly(day(5));

    certify("home1", 50);

    assertThat(times("owner_certificate")).containsExactly(day(50));
  }

  @Test
  void firstPolicy_countsUntilItHasEnded() {
    homes(3);
    assertThat(times("policy")).isEmpty();
    for (int home : List.of(1, 2)) {
      String yaml =
          "validTo: '" + day(home) + "'\n" + Deployment.policy(Deployment.AGGREGATE).yaml();
      zeph.setPolicy("home" + home, PolicyText.of("policy.yaml", yaml));
    }
    assertThat(times("policy")).containsExactly(day(1));
    zeph.now += Deployment.DAY;
    assertThat(times("policy")).containsExactly(day(2));
  }

  private void certify(String owner, int untilDay) {
    Bytes certificate =
        zeph.issuer.issue(
            zeph.reports().certificateRequest(owner), Role.OWNER, day(0), day(untilDay));
    zeph.host.apply(zeph.now, registry -> registry.installCertificates(Map.of(owner, certificate)));
  }

  private List<Instant> times(String kind) {
    return zeph.host.expiries(zeph.now).stream()
        .filter(each -> each.kind().equals(kind))
        .map(Expiry::at)
        .toList();
  }

  private static Instant day(int number) {
    return Deployment.at(number * Deployment.DAY);
  }
}
