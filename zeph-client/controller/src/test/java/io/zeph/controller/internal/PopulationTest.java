package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.AGGREGATE;
import static io.zeph.controller.internal.Deployment.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class PopulationTest extends HostFixture {
  @Test
  void allPeersDeclaredDropped_isRefused() {
    Server server = zeph.plan(homes(5)).publish();
    server.ask(FIRST);

    assertRefused(server.fix(FIRST, 0, 1), "floor_too_low");
    assertThat(zeph.rows("spent")).isZero();
  }

  @Test
  void floorFilledWithOneOwnersStreams_isRefused() {
    Draft draft = zeph.plan(homes(1));
    for (int i = 0; i < 4; i++) {
      draft.peer("accomplice", freshKeys(), zeph.issuer, NEXT_YEAR);
    }

    assertRefused(draft.publish().run(FIRST), "floor_too_low");
  }

  @Test
  void floorFilledWithUncertifiedOwners_isRefused() {
    Issuer forger = Issuer.create("issuer", Deployment.at(-1000), NEXT_YEAR, zeph.random);
    Server server = zeph.plan(homes(2)).peer("fake", freshKeys(), forger, NEXT_YEAR).publish();

    assertRefused(server.run(FIRST), "floor_too_low");
  }

  @Test
  void setBeyondTheRoster_isRefused() {
    Server server = zeph.plan(homes(3)).publish();
    server.ask(FIRST);

    assertRefused(server.fix(FIRST, 0, 1, 2, 3), "invalid_roster");
  }

  @Test
  void expiredPeer_stopsCountingAndSparesThePlan() {
    Server server =
        zeph.plan(homes(3))
            .peer("lapsing", freshKeys(), zeph.issuer, Deployment.at(1000))
            .publish();
    server.ask(FIRST);
    assertThat(server.fix(FIRST, 0, 1, 3).tokens()).hasSize(2);
    zeph.now += 2000;
    server.ask(SECOND);
    server.ask(THIRD);

    assertRefused(server.fix(SECOND, 0, 1, 3), "floor_too_low");
    assertThat(server.open(THIRD, server.fix(THIRD, 0, 1, 2).tokens(), 0, 1, 2))
        .containsExactly(3, 33);
  }

  @Test
  void graphThinnedByUncertifiedPeers_isRefused() {
    Issuer forger = Issuer.create("issuer", Deployment.at(-1000), NEXT_YEAR, zeph.random);
    Draft draft = zeph.plan(homes(12)).with(p -> p.colluders = 8).with(p -> p.floor = 10);
    for (int i = 0; i < 60; i++) {
      draft.peer("fake" + i, freshKeys(), forger, NEXT_YEAR);
    }

    assertRefused(draft.publish().run(FIRST), "delta_too_large");
  }

  @Test
  void loneOwnerBesideOneLargeController_isMasked() {
    PublicKeys large = freshKeys();
    Draft draft = zeph.plan(homes(1)).with(p -> p.colluders = 21).with(p -> p.floor = 23);
    for (int i = 0; i < 200; i++) {
      draft.peer("tenant" + i, large, zeph.issuer, NEXT_YEAR);
    }
    Server server = draft.publish();

    // A graph sized by owners would leave out the one edge in most windows.
    for (int n = 0; n < 8; n++) {
      assertMasked(server, Deployment.hour(n));
    }
  }

  @Test
  void peerCertifiedWithAnothersKey_leavesTheMasks() {
    PublicKeys honest = freshKeys();
    PublicKeys copy = new PublicKeys(freshKeys().signing(), honest.agreement());
    Draft draft =
        zeph.plan(homes(1))
            .peer("honest", honest, zeph.issuer, NEXT_YEAR)
            .peer("copier", copy, zeph.issuer, NEXT_YEAR);
    // Between the two, equal masks would have opposite signs.
    Collections.swap(draft.roster, 0, 1);
    Server server = draft.publish();

    assertThat(server.open(FIRST, server.run(FIRST).tokens(), 1)[0]).isNotEqualTo(1);
    assertThat(zeph.count("tokens_issued")).isOne();
  }

  @Test
  void noisyWindow_withNoHonestOwnerToAddNoise_isRefused() {
    Server server = zeph.plan(homes(1, "own")).noisy(1).with(p -> p.floor = 0).publish();

    assertRefused(server.run(FIRST), "floor_too_low");
  }

  @Test
  void peerWithWeakKey_inTheSet_isRefused() {
    PublicKeys weak = new PublicKeys(freshKeys().signing(), Bytes.of(new byte[32]));

    assertRefused(
        zeph.plan(homes(3)).peer("weak", weak, zeph.issuer, NEXT_YEAR).publish().run(FIRST),
        "invalid_roster");
    assertThat(zeph.rows("spent")).isZero();
  }

  @Test
  void publicStreamsAroundOnePrivateOwner_areNotCounted() {
    List<String> streams = new ArrayList<>(zeph.enrol("home", 1, policy(AGGREGATE)));
    streams.addAll(zeph.enrol("public", 3, policy("{option: open}")));

    assertRefused(zeph.plan(streams).uncounted(1, 2, 3).publish().run(FIRST), "floor_too_low");
  }

  @Test
  void publicStreamsListedAsCounted_keepTheirMasks() {
    List<String> streams = new ArrayList<>(zeph.enrol("home", 1, policy(AGGREGATE)));
    streams.addAll(zeph.enrol("public", 3, policy("{option: open}")));
    Server server = zeph.plan(streams).publish();

    assertThat(server.ask(FIRST).verdicts())
        .containsExactlyInAnyOrder("ready", "invalid_roster", "invalid_roster", "invalid_roster");
    List<Token> tokens = server.fix(FIRST, 0, 1, 2, 3).tokens();
    assertThat(tokens).hasSize(1);
    assertThat(server.open(FIRST, tokens, 0)[0]).isNotEqualTo(1);
  }

  @Test
  void publicStream_besideEnoughOwners_isInTheTotal() {
    List<String> streams = new ArrayList<>(homes(3));
    streams.addAll(zeph.enrol("public", 1, policy("{option: open}")));

    assertThat(zeph.plan(streams).uncounted(3).publish().result(FIRST)).containsExactly(4, 46);
  }

  private static void assertMasked(Server server, Window window) {
    List<Token> tokens = server.run(window).tokens();
    assertThat(tokens).hasSize(1);
    assertThat(server.open(window, tokens, 0)[0]).isNotEqualTo(1);
  }
}
