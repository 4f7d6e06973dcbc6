package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A party that acts for many owners, against a server that lies about who has delegated to whom.
 */
class DelegationsTest extends HostFixture {
  @Test
  void onlyOwner_actsForItself_untilThereIsASecond() {
    homes(1);
    assertThat(zeph.annotations).singleElement().matches(each -> each.delegation() == null);

    zeph.enrol("other", 1, PolicyText.PRIVATE);

    assertThat(zeph.annotations.subList(1, 3))
        .map(Annotation::stream)
        .containsExactly("home0", "other0");
    assertThat(zeph.annotations.get(1).delegation().party())
        .isEqualTo(zeph.annotations.get(2).delegation().party());
  }

  @Test
  void party_answersOnce_withOneRowForClaimsAndOneForSpentTime() {
    Server server =
        zeph.plan(homes(20))
            .delegated()
            .with(p -> p.colluders = 2)
            .with(p -> p.floor = 4)
            .publish();

    Sent ready = server.ask(FIRST);
    assertThat(ready.messages()).hasSize(1);
    assertThat(ready.verdicts()).hasSize(20).containsOnly("ready");
    assertThat(zeph.rows("claim")).isOne();

    zeph.restart();
    List<Token> tokens = server.fix(FIRST, server.everyone()).tokens();
    assertThat(tokens).hasSize(1);
    assertThat(server.open(FIRST, tokens, server.everyone())).containsExactly(20, 390);
    assertThat(List.of(zeph.rows("claim"), zeph.rows("spent"), zeph.rows("spent_together")))
        .containsExactly(0L, 0L, 1L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"as it came", "with a forged seal", "with a repeat", "before an erasure"})
  void largeMessage_reservesExactlyItsGoodRequests_alsoAfterARestart(String how) {
    Server server =
        zeph.plan(homes(70))
            .delegated()
            .with(p -> p.colluders = 30)
            .with(p -> p.floor = 32)
            .publish();
    List<Request> requests = new ArrayList<>();
    server
        .requests(FIRST)
        .forEach(each -> requests.addAll(RequestBatch.FORMAT.decodeTagged(each).requests()));
    if (how.equals("with a forged seal")) {
      byte[] forged = server.request(69, FIRST, server.device(0).marks(FIRST), List.of());
      requests.set(69, RequestBatch.FORMAT.decodeTagged(forged).requests().get(0));
    } else if (how.equals("with a repeat")) {
      requests.set(69, requests.get(0));
    }
    zeph.send(RequestBatch.FORMAT.encodeTagged(RequestBatch.of(requests), server.channel(0)::hmac));
    if (how.equals("before an erasure")) {
      zeph.host.apply(zeph.now, registry -> registry.erase("home69"));
    }
    zeph.restart();

    int[] good = IntStream.range(0, how.equals("as it came") ? 70 : 69).toArray();
    assertThat(zeph.host.size().openWindows()).isEqualTo(good.length);
    assertThat(server.open(FIRST, server.fix(FIRST, good).tokens(), good))
        .containsExactly(good.length, Arrays.stream(good).map(member -> 10 + member).sum());
    assertThat(zeph.rows("claim")).isZero();
  }

  @Test
  void sharedRow_spendsExactlyTheStreamsInTheSet_alsoAfterARestart() {
    List<String> homes = homes(5);
    Server first = zeph.plan(homes).delegated().publish();
    first.ask(FIRST);
    first.fix(FIRST, 0, 2, 4);

    zeph.restart();

    assertThat(zeph.plan(homes).delegated().named("Other").publish().ask(FIRST).readies())
        .filteredOn(ready -> ready.refusal() == Refusal.INTERVAL_SPENT)
        .map(Ready::member)
        .containsExactly(0, 2, 4);
    assertThat(zeph.reports().releases("home2"))
        .singleElement()
        .matches(release -> release.windows() == 1);
    assertThat(zeph.reports().releases("home1")).isEmpty();
  }

  @Test
  void newStream_doesNotInheritTheSpentTimeOfAnErasedOne() {
    zeph.plan(homes(3)).delegated().publish().run(FIRST);
    zeph.host.apply(zeph.now, registry -> registry.erase("home2"));
    zeph.restart();
    zeph.enrol("new", 1, Deployment.policy(Deployment.AGGREGATE));
    zeph.restart();

    assertThat(zeph.reports().releases("new0")).isEmpty();
    assertThat(zeph.reports().releases("home1")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"withdraws", "is erased", "was not asked"})
  void token_isNotSent_ifOneOfItsStreamsInTheSetFails(String how) {
    Server server = zeph.plan(homes(5)).delegated().publish();
    zeph.send(server.requests(FIRST).subList(0, how.equals("was not asked") ? 4 : 5));
    if (how.equals("withdraws")) {
      zeph.setPolicy("home4", PolicyText.PRIVATE);
    } else if (how.equals("is erased")) {
      zeph.host.apply(zeph.now, registry -> registry.erase("home4"));
    }

    assertThat(server.fix(FIRST, server.everyone()).tokens()).isEmpty();
    assertThat(zeph.rows("spent_together")).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "sound, 1",
    "signed by another, 0",
    "for another deployment, 0",
    "for another party, 0",
    "expired, 0",
    "early, 0"
  })
  void peer_countsTowardsTheFloor_onlyUnderItsOwnDelegation(String flaw, int tokens) {
    PublicKeys party = freshKeys();
    Server server =
        zeph.plan(homes(2))
            .delegated()
            .tenant(
                "peer",
                (owner, keys) ->
                    switch (flaw) {
                      case "signed by another" ->
                          Delegation.signed(
                              "zeph", owner, PrivateKeys.generate(zeph.random), party);
                      case "for another deployment" ->
                          Delegation.signed("other", owner, keys, party);
                      case "for another party" -> {
                        Delegation real = Delegation.signed("zeph", owner, keys, freshKeys());
                        yield new Delegation(
                            party, real.fromMillis(), real.untilMillis(), real.signature());
                      }
                      case "expired" ->
                          Delegation.signed("zeph", during(owner, -1000, -1), keys, party);
                      case "early" ->
                          Delegation.signed("zeph", during(owner, 1, 1000), keys, party);
                      default -> Delegation.signed("zeph", owner, keys, party);
                    })
            .publish();

    assertThat(server.run(FIRST).tokens()).hasSize(tokens);
  }

  @Test
  void delegation_thatEndsBetweenTwoWindows_stopsCounting() {
    Server server =
        zeph.plan(homes(2))
            .delegated()
            .tenant(
                "peer",
                (owner, keys) ->
                    Delegation.signed("zeph", during(owner, -1000, 1000), keys, freshKeys()))
            .publish();
    assertThat(server.run(FIRST).tokens()).hasSize(1);

    zeph.now += 2000;
    zeph.restart();

    assertRefused(server.run(SECOND), "floor_too_low");
  }

  @Test
  void strangerWhoDelegatesToThisParty_cannotFillItsFloor() {
    List<String> homes = homes(2);
    PublicKeys own = zeph.annotations.get(1).delegation().party();
    Server server =
        zeph.plan(homes)
            .delegated()
            .tenant("stranger", (owner, keys) -> Delegation.signed("zeph", owner, keys, own))
            .publish();
    server.ask(FIRST);

    assertRefused(server.fix(FIRST, 0, 1, 2), "not_reserved");
  }

  @Test
  void ownStreamsUnderOneStrangersName_areRefused() {
    List<String> homes = homes(3);
    PublicKeys own = zeph.annotations.get(1).delegation().party();
    Draft draft =
        zeph.plan(homes.subList(0, 2))
            .delegated()
            .tenant("stranger", (owner, keys) -> Delegation.signed("zeph", owner, keys, own));
    RosterEntry stranger = draft.roster.get(2);
    draft.roster.set(
        2, new RosterEntry("home2", stranger.certificate(), true).with(stranger.delegation()));

    assertThat(draft.publish().ask(FIRST).verdicts())
        .containsExactlyInAnyOrder("ready", "ready", "invalid_roster");
  }

  @Test
  void loneOwnerBesideOneLargeParty_isMaskedInEveryWindow() {
    PublicKeys large = freshKeys();
    Draft draft = zeph.plan(homes(1)).with(p -> p.colluders = 21).with(p -> p.floor = 23);
    IntStream.range(0, 200)
        .forEach(
            i ->
                draft.tenant(
                    "tenant" + i, (owner, keys) -> Delegation.signed("zeph", owner, keys, large)));
    Server server = draft.publish();

    // A graph sized by owners would leave out the one edge in most windows.
    for (int n = 0; n < 8; n++) {
      Window window = Deployment.hour(n);
      List<Token> tokens = server.run(window).tokens();
      assertThat(tokens).hasSize(1);
      assertThat(server.open(window, tokens, 0)[0]).isNotEqualTo(1);
    }
  }

  @Test
  void party_addsTheNoiseOfAllItsOwners_andChargesEach() {
    List<String> homes = zeph.enrol("home", 10, Deployment.policy("{option: lavish}"));
    Server server = zeph.plan(homes).delegated().noisy(1).publish();

    double variance =
        IntStream.range(0, 120)
            .mapToDouble(n -> Math.pow((double) server.result(Deployment.hour(n))[0] - 10, 2))
            .average()
            .orElseThrow();

    // A count of two readings has half of epsilon, and ten shares are drawn where nine make a draw.
    double q = Math.exp(-0.25);
    double expected = 2 * q / ((1 - q) * (1 - q)) * 10 / 9;
    assertThat(variance).isBetween(expected / 2, expected * 2);
    zeph.restart();
    assertThat(zeph.reports().budgets("home7", Deployment.START).get(0).spent())
        .isEqualByComparingTo("24");
  }

  private static Identity during(Identity owner, long from, long until) {
    return new Identity(
        owner.role(),
        owner.name(),
        owner.keys(),
        owner.certificate(),
        owner.serial(),
        Deployment.at(from),
        Deployment.at(until));
  }
}
