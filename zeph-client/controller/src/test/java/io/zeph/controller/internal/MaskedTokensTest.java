package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.HELD;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.ledger.Ledger;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Masked tokens that are asked for again, or asked for during an outage. */
class MaskedTokensTest extends HostFixture {

  private Server server;

  @BeforeEach
  void publishPlan() {
    server = zeph.plan(zeph.enrol("home", 3, HELD)).withTrustee("council").publish();
  }

  @Test
  void laterAttempt_getsTheSameBytes_alsoAfterACallOffAndARestart() {
    Sent first = server.ask(FIRST);
    server.fix(FIRST);
    assertThat(server.ask(FIRST).messages()).isEqualTo(first.messages());
    zeph.now += 2 * DAY;
    zeph.send();
    zeph.restart();
    server.attempt = 1;

    assertThat(first.maskedTokens()).hasSize(3);
    assertThat(server.ask(FIRST).messages()).isEqualTo(first.messages());
  }

  @ParameterizedTest
  @CsvSource({
    "withdraws, attribute_private",
    "returns, backfill_not_allowed",
    "is revoked, certificate_invalid"
  })
  void owner_whoHasWithdrawnSince_refusesInPlaceOfTheToken(String change, String code) {
    Sent first = server.ask(FIRST);
    zeph.now += DAY;
    if (change.equals("is revoked")) {
      zeph.host.addRevocations(
          zeph.issuer.revocationList(
              List.of(Trust.parseUnverified(zeph.certificates.get("home0")).serial()),
              Deployment.at(0),
              NEXT_YEAR),
          zeph.now);
    } else {
      zeph.setPolicy("home0", PolicyText.PRIVATE);
    }
    if (change.equals("returns")) {
      zeph.setPolicy("home0", HELD);
    }
    server.attempt = 1;

    Sent again = server.ask(FIRST);

    assertThat(again.verdicts()).containsExactly(code);
    assertThat(again.messages()).containsAll(first.messages().subList(1, 3));
    assertThat(again.maskedTokens()).hasSize(2);
  }

  @Test
  void erasure_dropsTheOwnersStoredTokens_andNoOthers() {
    Sent first = server.ask(FIRST);
    zeph.send(server.request(0, SECOND));

    zeph.host.apply(zeph.now, registry -> registry.erase("home0"));

    assertThat(server.ask(FIRST).messages()).isEqualTo(first.messages().subList(1, 3));
    assertThat(zeph.rows("answer")).isOne();
    assertThat(
            new Ledger(zeph.database)
                .exists("SELECT 1 FROM answer WHERE instr(tokens, ?) > 0", Bytes.utf8("home0")))
        .isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void backlog_spendsNothingOnAWindowThatALaterBatchCallsOff(boolean restart) {
    zeph.host.setBehind(true);
    assertThat(server.ask(FIRST).verdicts()).containsExactly("deferred", "deferred", "deferred");
    server.ask(SECOND);
    if (restart) {
      zeph.restart();
      zeph.host.setBehind(true);
      assertThat(zeph.send().maskedTokens()).isEmpty();
    }

    zeph.host.setBehind(false);
    Sent last = server.fix(FIRST);

    assertThat(last.maskedTokens())
        .hasSize(3)
        .allMatch(token -> token.windowStart() == SECOND.start());
    assertThat(zeph.reports().releases("home0"))
        .singleElement()
        .matches(release -> release.windows() == 1);
  }
}
