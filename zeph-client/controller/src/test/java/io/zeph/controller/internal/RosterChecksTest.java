package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Lineage;
import io.zeph.shared.internal.plan.Refusal;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rosters that come by difference, and are checked apart from the thread that answers windows. */
class RosterChecksTest extends HostFixture {
  private final Queue<Runnable> checks = new ArrayDeque<>();
  private List<String> homes;
  private Server parent;

  @BeforeEach
  void publishParent() {
    homes = homes(4);
    parent = zeph.plan(homes.subList(0, 3)).delegated().publish();
  }

  @Test
  void windowsOfOtherPlans_goOn_whileARosterIsChecked() {
    zeph.host.runChecksOn(checks::add);
    Server child = child();
    zeph.send(difference(child, child.roster.get(3)));

    assertThat(child.ask(SECOND).messages()).isEmpty();
    assertThat(parent.result(FIRST)).containsExactly(3, 33);

    checks.remove().run();
    assertThat(zeph.send().verdicts()).hasSize(4).containsOnly("ready");
    assertThat(child.open(SECOND, child.fix(SECOND, 0, 1, 2, 3).tokens(), 0, 1, 2, 3))
        .containsExactly(4, 46);
  }

  @Test
  void restart_keepsParkedMessagesInOrder_andChecksNoHeldRosterAgain() {
    zeph.host.runChecksOn(checks::add);
    Server child = child();
    zeph.send(difference(child, child.roster.get(3)));
    child.ask(SECOND);
    child.ask(THIRD);
    child.fix(SECOND);
    checks.clear();

    zeph.restart();
    zeph.host.runChecksOn(checks::add);
    assertThat(parent.result(FIRST)).containsExactly(3, 33);
    assertThat(checks).hasSize(1);
    checks.remove().run();

    assertThat(zeph.send().readies())
        .filteredOn(ready -> ready.refusal() == null)
        .map(Ready::windowStart)
        .hasSize(4)
        .containsOnly(THIRD.start());
    assertThat(zeph.rows("parked")).isZero();
  }

  @Test
  void differenceThatDoesNotGiveThePlansRoot_isDropped() {
    Server child = child();

    zeph.send(
        difference(child, new RosterEntry("home3", child.roster.get(3).certificate(), false)));

    assertThat(child.run(SECOND).tokens()).isEmpty();
    assertThat(zeph.count("messages_forged")).isOne();
  }

  @Test
  void partyThatLacksTheParent_asksForTheWholeRoster_andThenAnswers() {
    zeph.send(parent.retirement(zeph.service));
    Server child = child();
    zeph.send(difference(child, child.roster.get(3)));

    ReadyBatch asked =
        ReadyBatch.FORMAT.decodeTagged(child.ask(SECOND).messages().get(0).value().toArray());
    assertThat(asked.refusal()).isEqualTo(Refusal.UNKNOWN_PLAN);
    assertThat(asked.members()).isEmpty();

    assertThat(zeph.send(child.announcement()).verdicts()).hasSize(4).containsOnly("ready");
  }

  @Test
  void retiredPlans_leaveNoPages() {
    Server child = child();
    zeph.send(difference(child, child.roster.get(3)));

    zeph.send(parent.retirement(zeph.service), child.retirement(zeph.service));

    assertThat(List.of(zeph.rows("roster"), zeph.rows("roster_page"), zeph.rows("plan_part")))
        .containsOnly(0L);
  }

  @Test
  void agreementsWithPeers_areStored_andGoWithTheirOwner() {
    zeph.plan(List.of("home0"))
        .peer("a", freshKeys(), zeph.issuer, NEXT_YEAR)
        .peer("b", freshKeys(), zeph.issuer, NEXT_YEAR)
        .named("Other")
        .publish();
    zeph.restart();
    assertThat(zeph.rows("agreement")).isOne();

    zeph.host.apply(zeph.now, registry -> registry.erase("home0"));

    assertThat(zeph.rows("agreement")).isZero();
  }

  private Server child() {
    return zeph.plan(homes)
        .delegated()
        .with(draft -> draft.generation = 1)
        .with(draft -> draft.lineage = new Lineage(parent.id, 4, 1))
        .build();
  }

  private List<byte[]> difference(Server child, RosterEntry joining) {
    return List.of(
        child.announcement().get(0),
        Broadcast.FORMAT.encode(
            new Broadcast.RosterChunk(
                    child.id, true, 0, List.of(joining), List.of(3), List.of(), Bytes.EMPTY)
                .signed(zeph.service)));
  }
}
