package io.zeph.controller.internal.trustee.light;

import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.HOUR;
import static io.zeph.controller.internal.Deployment.START;
import static io.zeph.controller.internal.Deployment.policy;
import static io.zeph.controller.internal.trustee.light.Members.dropouts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.controller.internal.ContextFixture;
import io.zeph.controller.internal.trustee.core.AnswerLog;
import io.zeph.controller.internal.trustee.core.CachedPeer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.party.internal.journal.Recovery;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.plan.CellWords;
import io.zeph.shared.internal.plan.Cells;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Opening;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.policyfile.PolicyParser;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class LightServerPlanTest extends ContextFixture {
  private static final Schema SCHEMA =
      SchemaParser.parse(
          "schema",
          """
          name: Sensor
          tick: 1m
          maxEventsPerTick: 2
          streamAttributes:
            - {name: level, type: integer, min: 0, max: 9, optional: true}
          streamPolicyOptions:
            - {name: proved, option: aggregate, clients: [3], window: [1m], collusion: 0.1, protocol: two-server}
          """);
  private static final Window ROUND = minutes(0, 1);

  @BeforeAll
  static void needsRust() {
    assumeTrue(Reports.isAvailable());
  }

  @Test
  void colluders_areAShareOfAllListedOwners() {
    assertThat(heldPlan(11).open(ROUND, dropouts(), null).refused())
        .isEqualTo(Refusal.COLLUDERS_TOO_FEW);
    assertThat(heldPlan(10).open(ROUND, dropouts(), null).refused()).isNull();
  }

  @Test
  void round_mayBeAsFarAheadAsClocksDiffer() {
    LightServerPlan held = heldPlan(3);

    setClock(MINUTE - TimeBounds.CLOCK_SKEW_MILLIS - 1);
    assertThat(held.open(minutes(1, 2), dropouts(), null).refused())
        .isEqualTo(Refusal.INVALID_WINDOW);
    setClock(MINUTE - TimeBounds.CLOCK_SKEW_MILLIS);
    assertThat(held.open(minutes(1, 2), dropouts(), null).refused()).isNull();
  }

  @Test
  void holderBits_openOnlyIfThoseWhoGiveThemMeetTheFloor_andAnyOthersDoToo() {
    LightServerPlan held = heldPlan(7);
    setClock(HOUR);
    int totals = pads(held, 0, dropouts(), null);

    assertThat(pads(held, 1, dropouts(0), dropouts())).isEqualTo(totals + 1);
    assertThat(pads(held, 2, dropouts(3), dropouts(0, 1, 2))).isEqualTo(totals + 1);
    assertThat(pads(held, 3, dropouts(3, 4), dropouts(0, 1, 2))).isEqualTo(totals);
    assertThat(pads(held, 4, dropouts(3), dropouts(0, 1))).isEqualTo(totals);
  }

  @Test
  void plan_withOtherCellsOrWithoutASchema_isRefused() {
    UnaryOperator<CellWords> wider =
        real -> new CellWords(3, real.heldByAll(), real.counts(), real.bits() + 1);

    assertThat(List.of(heldPlan(3, SCHEMA.yaml(), wider), heldPlan(3, "name: [", real -> real)))
        .map(held -> held.open(ROUND, dropouts(), null).refused())
        .containsOnly(Refusal.INVALID_PLAN);
  }

  @Test
  void closedCohort_hasNoKeysLeft() {
    LightServerPlan held = heldPlan(3);
    held.close();

    assertThatIllegalStateException().isThrownBy(() -> held.open(ROUND, dropouts(), null));
  }

  private static int pads(LightServerPlan held, int minute, BitSet dropouts, BitSet withoutBits) {
    return held.open(minutes(minute, minute + 1), dropouts, withoutBits).value().size();
  }

  private LightServerPlan heldPlan(int owners) {
    return heldPlan(owners, SCHEMA.yaml(), real -> real);
  }

  /** For the sum of the level, with a floor of three and one colluder. */
  private LightServerPlan heldPlan(int owners, String schemaYaml, UnaryOperator<CellWords> stated) {
    Policy policy =
        PolicyParser.parse("policy", "trustees: [light]\nprivacyPolicy: {level: proved}", SCHEMA)
            .policy();
    Registrant device =
        new Registrant(
            ReportTerms.of(SCHEMA, policy, context.service().name()).orElseThrow(),
            Bytes.of(new byte[Registrant.KEY_ID_LENGTH]));
    Consent consent =
        new Consent(
            List.of("level"), new Consent.Span(0, Long.MAX_VALUE, START + DAY), Bytes.EMPTY);
    List<LightServerPlan.Member> members = new ArrayList<>();
    for (int i = 0; i < owners; i++) {
      CachedPeer owner = new CachedPeer(certify(Role.OWNER, 0, DAY), context);
      members.add(
          new LightServerPlan.Member("s" + i, i, owner.identity().name(), owner, device, consent));
    }
    Column sums = Column.sums(SCHEMA.attribute("level").orElseThrow(), null, null);
    Disclosure disclosure =
        new Disclosure(
            "Sensor",
            MINUTE,
            2,
            Disclosure.Scope.POPULATION,
            List.of(new Opening(sums.id(), List.of(List.of(1)))),
            List.of(),
            List.of(),
            new Windows(MINUTE, Windows.UTC),
            0);
    CellWords cells =
        Cells.of(OutputMap.resolve(disclosure, SCHEMA).value(), SCHEMA).words(3).orElseThrow();
    Committee committee = new Committee(List.of(certify(Role.TRUSTEE, 0, DAY)), owners, List.of());
    Plan plan =
        plan(
            new ProtocolSetup.TwoServer(committee, schemaYaml),
            disclosure,
            3,
            1,
            owners,
            stated.apply(cells));
    return new LightServer(context, new AnswerLog(context, Recovery.CURRENT))
        .adopt(plan.id(), plan, members);
  }
}
