package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.Enrolment;
import io.zeph.controller.ReleaseInfo;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.internal.message.RosterEntry;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A party's own seats in plans with trustees, which change from message to message. */
class AssignmentsTest extends HostFixture {

  @Test
  void deferredRequest_whoseSeatIsGivenToAnotherStream_stillOpensOnlyItsOwnAfterARestart() {
    List<String> streams = zeph.enrol("home", 3, Deployment.HELD);
    zeph.enrol(List.of(Enrolment.of("home0", "shed", "Meter").withPolicy(Deployment.HELD)));
    Server server = zeph.plan(streams).withTrustee("council").publish();
    zeph.host.setBehind(true);
    assertThat(server.verdict(FIRST)).isEqualTo("deferred");

    Bytes certificate = zeph.certificates.get("shed");
    List<RosterEntry> other = List.of(new RosterEntry("shed", certificate, true));
    List<Identity> owners = List.of(Trust.parseUnverified(certificate));
    zeph.send(new Server(zeph, server.plan, null, other, owners).assignment());
    zeph.restart();

    assertThat(zeph.send().maskedTokens()).hasSize(1);
    assertThat(zeph.reports().releases("home0"))
        .extracting(ReleaseInfo::stream)
        .containsExactly("home0");
  }
}
