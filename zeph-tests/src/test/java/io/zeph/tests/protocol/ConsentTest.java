package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.tests.world.Device;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What consent lets a light server open for a heavy server that keeps changes from it. */
class ConsentTest extends TwoServerFleet {
  private static final int WEEK = 7 * 24 * 60;

  private List<Device> devices;

  @BeforeEach
  void start() {
    devices = enrol(4, PROVED);
    launch(TOTALS);
    collectReports(devices);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"withdraws", "withdraws one attribute", "changes light server", "is erased"})
  void owner_whoNoLongerAllowsIt_leavesAllRoundsWithinAWeek(String change) {
    switch (change) {
      case "withdraws" -> devices.get(3).setPolicy(PRIVATE);
      case "withdraws one attribute" ->
          devices.get(3).setPolicy(PROVED.replaceFirst("level: .*", "level: private"));
      case "changes light server" -> devices.get(3).setPolicy(PROVED.replace("light", "other"));
      default -> host.host().apply(world.now(), registry -> registry.erase("s3"));
    }
    assertThat(ask(plan(), round(1)).refusal()).isNull();

    world.jumpTo(minute(WEEK + 1));
    passOnLatestConsents();

    assertThat(ask(plan(), round(WEEK)).refusal()).isEqualTo(Refusal.CONSENT_MISSING);
    assertThat(ask(plan(), round(0)).refusal()).isEqualTo(Refusal.CONSENT_MISSING);
    assertThat(open(ask(plan(), round(0), 3), devices.subList(0, 3))).hasValue(7);
    assertThat(ask(plan(), round(WEEK), 3).refusal()).isNull();
    assertThat(ask(plan(), round(WEEK - 1)).refusal()).isEqualTo(Refusal.CONSENT_MISSING);
  }

  @Test
  void replacedDevice_hasConsentOnlyUpToItsBorder() {
    replace(devices.get(3), 5);

    world.jumpTo(minute(WEEK + 1));
    passOnLatestConsents();

    assertThat(ask(plan(), round(4)).refusal()).isNull();
    assertThat(ask(plan(), round(5)).refusal()).isEqualTo(Refusal.CONSENT_MISSING);
  }

  @Test
  void timeOfAWithdrawal_isNotCoveredByLaterConsent() {
    devices.get(3).setPolicy(PRIVATE);
    world.jumpTo(minute(5));
    devices.get(3).setPolicy(PROVED);

    world.jumpTo(minute(WEEK + 1));
    passOnLatestConsents();

    assertThat(ask(plan(), round(5)).refusal()).isNull();
    assertThat(ask(plan(), round(4)).refusal()).isEqualTo(Refusal.CONSENT_MISSING);
  }

  @Test
  void lateRound_isCoveredAfterALooserPolicy_butNotBeforeTheStricterOneWasValid() {
    world.jumpTo(minute(2));
    devices.get(3).setPolicy("validFrom: " + Instant.ofEpochMilli(minute(1)) + "\n" + PROVED);
    world.jumpTo(minute(5));
    devices.get(3).setPolicy(PROVED);
    world.jumpTo(minute(WEEK + 1));

    passOnLatestConsents();

    assertThat(ask(plan(), round(WEEK)).refusal()).isNull();
    assertThat(ask(plan(), round(1)).refusal()).isNull();
    assertThat(ask(plan(), round(0)).refusal()).isEqualTo(Refusal.CONSENT_MISSING);
  }

  @Test
  void consent_thatIsMissingAlteredOrAnothers_opensNothing() {
    RosterEntry real = roster().get(0);
    Consent.Span span = real.consent().span();
    Consent longer =
        new Consent(
            real.consent().attributes(),
            new Consent.Span(span.fromMillis(), span.untilMillis(), span.expiresMillis() + 1),
            real.consent().signature());

    for (Consent lie : new Consent[] {null, longer, roster().get(1).consent()}) {
      Plan plan = with(new RosterEntry("s0", real.certificate(), true, real.device(), lie, null));
      if (lie != null) {
        tell(
            new Broadcast.Renewals(
                plan.id(), List.of(new Broadcast.Renewal(0, lie), new Broadcast.Renewal(4, lie))));
      }

      assertThat(ask(plan, round(0)).refusal()).isEqualTo(Refusal.CONSENT_MISSING);
    }
  }

  @Test
  void consent_forMoreThanAWeekOrLessThanTheRound_opensNothing() {
    PrivateKeys keys = PrivateKeys.generate(world.random());
    long week = world.now() + Duration.ofDays(7).toMillis();

    assertThat(List.of(week + 1, minute(2) - 1, week))
        .map(expiry -> new Consent.Span(0, Long.MAX_VALUE, expiry))
        .map(span -> with(signed("s0", roster().get(0).device(), certify("s0", keys), keys, span)))
        .map(plan -> ask(plan, round(1)).refusal())
        .containsExactly(Refusal.CONSENT_MISSING, Refusal.CONSENT_MISSING, null);
  }

  @Test
  void consent_thatAStrangerSendsAgain_displacesNoLaterOne() {
    PrivateKeys keys = PrivateKeys.generate(world.random());
    Bytes certificate = certify("s0", keys);
    List<RosterEntry> signed =
        Stream.of(minute(2), minute(9), minute(4), minute(2 * WEEK))
            .map(expiry -> new Consent.Span(0, Long.MAX_VALUE, expiry))
            .map(span -> signed("s0", roster().get(0).device(), certificate, keys, span))
            .toList();
    Plan plan = with(signed.get(0));

    for (RosterEntry each : signed) {
      tell(new Broadcast.Renewals(plan.id(), List.of(new Broadcast.Renewal(0, each.consent()))));
    }
    world.jumpTo(minute(6));

    assertThat(ask(plan, round(5)).refusal()).isNull();
  }

  private Plan with(RosterEntry first) {
    List<RosterEntry> roster = new ArrayList<>(roster());
    roster.set(0, first);
    return show(roster);
  }

  /** Lets the controller renew, and shows the light server each first device's last consent. */
  private void passOnLatestConsents() {
    host.host().process(List.of(), world.now());
    host.step();
    sent(world.topics().records(), SignedAnnotation.FORMAT)
        .map(bytes -> SignedAnnotation.FORMAT.decode(bytes).annotation())
        .filter(
            each ->
                !each.registrations().isEmpty() && each.registrations().get(0).consent() != null)
        .map(
            each ->
                new Broadcast.Renewal(
                    Integer.parseInt(each.stream().substring(1)),
                    each.registrations().get(0).consent()))
        .forEach(renewal -> tell(new Broadcast.Renewals(plan().id(), List.of(renewal))));
  }
}
