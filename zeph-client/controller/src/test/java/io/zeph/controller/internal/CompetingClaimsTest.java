package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.internal.revocation.Notice;
import java.math.BigInteger;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An owner's few claims are searched, and many are indexed. Both must decide alike. */
class CompetingClaimsTest extends HostFixture {
  @ParameterizedTest
  @ValueSource(ints = {2, 8, 20})
  void budget_reservedForSomeWindows_defersTheNextUntilOneIsFreed(int windows) {
    Server server = zeph.plan(homes(3, "lavish")).noisy(1000.0 / windows).publish();
    for (int hour = 0; hour < windows; hour++) {
      assertThat(server.verdict(Deployment.hour(hour))).isEqualTo("ready");
    }

    assertThat(server.verdict(Deployment.hour(windows))).isEqualTo("deferred");
    assertThat(server.fix(FIRST).verdicts()).containsExactly("ready");
    assertThat(server.verdict(Deployment.hour(windows + 1))).isEqualTo("deferred");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void time_reservedForOneStream_defersOnlyThatStreamAndTime(int windows) {
    List<String> streams = homesAndAShed(3);
    Server first = zeph.plan(streams).publish();
    Server second = zeph.plan(streams).named("Other").publish();
    for (int hour = 0; hour < windows; hour++) {
      assertThat(first.verdict(Deployment.hour(hour))).isEqualTo("ready");
    }

    assertThat(second.verdict(FIRST)).isEqualTo("deferred");
    assertThat(second.verdict(Deployment.hour(windows))).isEqualTo("ready");
    assertThat(zeph.send(second.request(3, FIRST)).verdicts()).containsExactly("ready");
  }

  @Test
  void request_followedInItsBatchByARevocation_isRefused() {
    Server server = zeph.plan(homes(3)).publish();
    BigInteger serial = Trust.parseUnverified(zeph.certificates.get("home0")).serial();
    RevocationList list =
        zeph.settings()
            .trust()
            .read(zeph.issuer.revocationList(List.of(serial), Deployment.at(0), NEXT_YEAR));

    Sent sent =
        zeph.send(server.request(0, FIRST), Notice.FORMAT.encode(Notice.Part.of(list).get(0)));

    assertRefused(sent, "certificate_invalid");
  }
}
