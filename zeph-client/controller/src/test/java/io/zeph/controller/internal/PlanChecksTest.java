package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.AGGREGATE;
import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.HOUR;
import static io.zeph.controller.internal.Deployment.START;
import static io.zeph.controller.internal.Deployment.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Column;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PlanChecksTest extends HostFixture {
  private static final Attribute HUGE = Deployment.SCHEMA.attribute("huge").orElseThrow();

  private static final Condition BUT_ONE =
      new Condition.Compare("STREAM_ID", Condition.Operator.NOT_EQUAL, "home9", false);

  static Stream<Arguments> lies() {
    return Stream.of(
        lie("invalid_plan", plan -> plan.rows = List.of(List.of(1, 1))),
        lie("invalid_plan", plan -> plan.rows = List.of(List.of(0, 1))),
        lie("invalid_plan", plan -> plan.rows = List.of(List.of(1), List.of(1))),
        lie("invalid_plan", plan -> plan.deploymentName = "other"),
        lie("invalid_plan", plan -> plan.colluders = -1),
        lie("invalid_plan", Draft::single),
        lie("wrong_service", plan -> plan.service = "other"),
        lie("window_too_fine", plan -> plan.windows = new Windows(HOUR / 2, Windows.UTC)),
        lie("attribute_private", plan -> plan.column = Column.sums(Draft.HEAT, null, null)),
        lie("attribute_private", plan -> plan.column = Column.pairs(Draft.USE, Draft.HEAT)),
        lie("schema_mismatch", plan -> plan.column = Column.squares(Draft.HEAT, null, null)),
        lie("could_overflow", plan -> plan.column = Column.sums(HUGE, null, null)),
        lie("floor_too_low", plan -> plan.floor = 2),
        lie("floor_too_low", plan -> plan.colluders = 2),
        lie("colluders_too_few", plan -> plan.colluders = 0),
        lie("delta_too_large", plan -> plan.deltaExponent = 8),
        lie("invalid_roster", plan -> plan.roster.add(plan.roster.get(0))),
        lie("invalid_window", plan -> plan.until = START),
        lie(
            "metadata_mismatch",
            plan -> plan.filter = new Condition.Not(new Condition.IsNull("region"))),
        lie("metadata_mismatch", plan -> plan.filter = new Condition.Matches("region", "%")),
        lie(
            "invalid_plan",
            plan -> plan.filter = new Condition.Matches("region", "%".repeat(1001))),
        lie("chosen_by_id", plan -> plan.filter = new Condition.Matches("STREAM_ID", "home_")),
        lie("chosen_by_id", plan -> plan.filter = BUT_ONE),
        lie(
            "chosen_by_id",
            plan -> plan.filter = new Condition.Not(new Condition.IsNull("STREAM_ID"))),
        lie(
            "chosen_by_id",
            plan ->
                plan.filter =
                    new Condition.All(
                        List.of(new Condition.Any(List.of(Condition.ALWAYS, BUT_ONE))))),
        lie("chosen_by_id", plan -> plan.noisy(1000).filter = BUT_ONE),
        lie("needs_population", plan -> plan.single().roster.subList(1, 5).clear()));
  }

  private static Arguments lie(String code, Consumer<Draft> change) {
    return Arguments.of(code, change);
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("lies")
  void planThatThePolicyDoesNotAllow_getsNoToken(String code, Consumer<Draft> lie) {
    Server server =
        zeph.plan(zeph.enrol("home", 5, policy(AGGREGATE, "use", "huge"))).with(lie).publish();
    Window window = server.plan.disclosure().windows().at(START);

    assertRefused(server.ask(window), code);
    assertThat(server.fix(window, server.everyone()).tokens()).isEmpty();
  }

  @Test
  void choiceById_isLeftToNoisyPlansUnderABudget_andToSingleStreams() {
    Draft noisy = zeph.plan(homes(3, "noisy")).noisy(1);
    List<String> alone = zeph.enrol("flat", 3, policy("{option: own}"));

    assertThat(Stream.of(noisy, zeph.plan(alone.subList(0, 1)).single(), zeph.plan(alone)))
        .map(draft -> draft.with(p -> p.filter = BUT_ONE).publish().verdict(FIRST))
        .containsExactly("ready", "ready", "chosen_by_id");
  }

  @Test
  void tooLittleNoise_isRefused() {
    List<String> homes = homes(3, "noisy");

    assertThat(zeph.plan(homes).publish().verdict(FIRST)).isEqualTo("needs_noise");
    assertThat(zeph.plan(homes).noisy(2.5).publish().verdict(FIRST))
        .isEqualTo("epsilon_above_budget");
  }

  @Test
  void request_windowThatIsNotThePlans_isRefused() {
    Server server = zeph.plan(homes(3)).publish();
    List<Mark> marks = server.device(0).marks(FIRST);

    for (Window window :
        List.of(
            new Window(START, START + HOUR / 2),
            new Window(START + HOUR / 2, START + 3 * HOUR / 2),
            new Window(Long.MAX_VALUE - HOUR, Long.MAX_VALUE))) {
      assertRefused(zeph.send(server.request(0, window, marks, List.of())), "invalid_window");
    }
  }

  @Test
  void noisyPlan_secondStreamOfAnOwnerOrPerEventDevice_isRefused() {
    Enrolment noisy = Enrolment.of("a", "a", "Meter").withPolicy(policy("{option: noisy}"));
    List<String> streams =
        zeph.enrol(
            List.of(
                noisy,
                Enrolment.of("a", "a2", "Meter").withPolicy(noisy.policy()),
                Enrolment.of("b", "b", "Meter")
                    .withPolicy(noisy.policy())
                    .withDevice(new DeviceOptions(null, true)),
                Enrolment.of("c", "c", "Meter")
                    .withPolicy(noisy.policy())
                    .withDevice(new DeviceOptions(List.of("heat"), false))));

    assertThat(zeph.plan(streams).noisy(1).publish().ask(FIRST).verdicts())
        .containsExactly(
            "one_stream_per_owner",
            "one_stream_per_owner",
            "reveals_event_count",
            "reveals_event_count");
  }

  @Test
  void planSignedByAnotherKey_isNotHeld() {
    Server server = zeph.plan(homes(3)).build();
    PrivateKeys honest = zeph.service;
    zeph.service = PrivateKeys.generate(zeph.random);
    zeph.send(server.announcement());
    zeph.service = honest;

    assertThat(server.verdict(FIRST)).isEqualTo("unknown_plan");
    assertThat(zeph.count("messages_forged")).isOne();
  }

  @Test
  void rosterThatIsNotThePlans_isDroppedAndTheRealOneIsTaken() {
    Server server = zeph.plan(homes(3)).build();
    List<RosterEntry> swapped = new ArrayList<>(server.roster);
    Collections.swap(swapped, 1, 2);
    zeph.send(
        server.announcement().get(0),
        Broadcast.FORMAT.encode(Broadcast.RosterChunk.signed(server.id, 0, swapped, zeph.service)));

    assertThat(zeph.send(server.request(0, FIRST)).readies()).isEmpty();
    assertThat(zeph.count("messages_forged")).isOne();
    zeph.send(server.announcement());
    assertThat(server.result(FIRST)).containsExactly(3, 33);
  }

  @Test
  void plan_cutByARestartAndRepeatedByPartitions_isAssembledOnce() {
    Server server = zeph.plan(homes(5)).build();
    List<byte[]> parts = server.announcement();
    zeph.send(parts.get(0), parts.get(1), parts.get(0), parts.get(1));
    zeph.restart();
    zeph.send(parts.get(2), parts.get(2), parts.get(3), parts.get(3));

    assertThat(zeph.count("plans_accepted")).isOne();
    assertThat(server.result(FIRST)).containsExactly(5, 60);
  }

  @Test
  void roster_ownKeysUnderAnotherNameOrWithAnothersStream_isRefused() {
    List<String> homes = homes(3);
    Bytes own = zeph.certificates.get("home0");
    Bytes alias =
        zeph.issuer.issue(
            Role.OWNER, "alias", Trust.parseUnverified(own).keys(), Deployment.at(0), NEXT_YEAR);

    assertThat(
            zeph.plan(homes)
                .with(p -> p.roster.set(0, new RosterEntry("home0", alias, true)))
                .publish()
                .verdict(FIRST))
        .isEqualTo("invalid_roster");
    assertThat(
            zeph.plan(homes.subList(1, 2))
                .with(p -> p.roster.set(0, new RosterEntry("home1", own, true)))
                .publish()
                .verdict(FIRST))
        .isEqualTo("unknown_stream");
  }

  @Test
  void request_afterOwnRevocationOrTheServicesExpiry_isRefused() {
    Server server = zeph.plan(homes(3)).publish();
    server.ask(FIRST);
    BigInteger serial = Trust.parseUnverified(zeph.certificates.get("home0")).serial();
    zeph.host.addRevocations(
        zeph.issuer.revocationList(List.of(serial), Deployment.at(0), Deployment.at(999 * DAY)),
        zeph.now);

    assertThat(zeph.send().verdicts()).containsExactly("certificate_invalid");
    server.fix(FIRST);
    zeph.now += 366 * DAY;
    assertRefused(server.ask(SECOND), "certificate_invalid");
    assertThat(zeph.host.distrust().orElseThrow()).contains("expired");
  }
}
