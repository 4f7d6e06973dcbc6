package io.zeph.server.internal.manager;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.server.internal.TestDeployment;
import io.zeph.server.internal.TestRole;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.FeedMessage;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.message.Routes;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ManagerTest extends TestDeployment {
  private final TestRole role =
      new TestRole(
          service,
          TOPICS.commands(),
          START,
          (state, records, effects, now) ->
              new Manager(service, state, effects, Protocols::forManager, Protocols::forPlanner));

  @BeforeEach
  void registerSchema() {
    tell(new Command.RegisterSchema("schema", SCHEMA_YAML));
    assertThat(verdicts()).containsExactly(CatalogEntry.Verdict.DONE);
  }

  @Test
  void launch_pairwise_setsTheFloor() {
    Plan plan = launch("pairs").plan();

    assertThat(plan.setup()).isEqualTo(ProtocolSetup.PAIRWISE);
    assertThat(List.of(plan.rosterSize(), plan.floor(), plan.colluders())).containsExactly(3, 3, 1);
  }

  @Test
  void launch_withTrustees_namesThem() {
    Plan plan = launch("held").plan();

    assertThat(plan.setup())
        .isEqualTo(
            new ProtocolSetup.Trustees(
                new Committee(List.of(TRUSTEE.certificate()), 3, List.of())));
  }

  @Test
  void launch_thatEveryPolicyRefuses_publishesNothing() {
    annotate(0, "private");

    tell(launchCommand("launch"));

    assertThat(verdicts()).containsExactly(CatalogEntry.Verdict.REFUSED);
    assertThat(toCoordinator()).isEmpty();
  }

  @Test
  void command_runsOnce_evenAfterARestart_andARunningNameIsTaken() {
    launch("pairs");
    role.restart();

    tell(launchCommand("launch"));
    assertThat(verdicts()).isEmpty();
    assertThat(counted(ServerCounters.Event.RECORDS_REJECTED)).isEqualTo(Map.of("replayed", 1L));

    tell(launchCommand("another"));
    assertThat(verdicts()).containsExactly(CatalogEntry.Verdict.INVALID);
  }

  @Test
  void newStream_joinsInTheNextGeneration_fromTheNextWindow() {
    launch("pairs");
    annotate(3, "pairs");
    assertThat(toCoordinator()).isEmpty();

    role.runAt(END - 1);

    Plan next = lastGeneration().plan();
    assertThat(List.of(next.generation(), next.fromMillis(), (long) next.rosterSize()))
        .containsExactly(2L, END, 4L);
  }

  @Test
  void restart_withNothingChanged_keepsThePlan() {
    launch("held");

    role.restart();
    role.runAt(END - 1);

    assertThat(toCoordinator()).isEmpty();
  }

  @Test
  void planThatAControllerLost_isReplaced() {
    Generation first = launch("pairs");

    tell(new Command.Republish(first.plan().route(), first.id()));
    role.runAt(END - 1);

    assertThat(lastGeneration().plan().generation()).isEqualTo(2);
  }

  @Test
  void terminate_stopsTheGroups_andForgetsThem() {
    String route = launch("pairs").plan().route();

    tell(new Command.Terminate("end", "q"));

    assertThat(toCoordinator())
        .containsExactly(
            new ToCoordinator.ForDerived(
                new FeedMessage.Frontier(Routes.launchOf(route), END, true)),
            new ToCoordinator.Stop(route),
            new ToCoordinator.Cancel(Routes.launchOf(route)));
    assertThat(
            role.stores(FormatId.GROUP, FormatId.LAUNCH, FormatId.SEATING, FormatId.PAGE_OF_SEATS))
        .isFalse();
  }

  @Test
  void lostInput_asksControllersAndCoordinatorsToRepeat() {
    String route = launch("pairs").plan().route();

    tell(new Command.Lost(0));

    assertThat(role.take(TOPICS.requests(), Resend.FORMAT))
        .singleElement()
        .isInstanceOf(Resend.Wanted.class);
    assertThat(toCoordinator())
        .containsExactly(new ToCoordinator.Resume(route), new ToCoordinator.ResumeRecovery(START));
  }

  /** Launches the query over three streams that have chosen an option. */
  private Generation launch(String option) {
    List.of(0, 1, 2).forEach(owner -> annotate(owner, option));
    tell(launchCommand("launch"));
    assertThat(verdicts()).containsExactly(CatalogEntry.Verdict.DONE);
    return lastGeneration();
  }

  private static Command launchCommand(String id) {
    return new Command.Launch(id, "q", QUERY, new Period(START, Long.MAX_VALUE));
  }

  private void annotate(int owner, String option) {
    tell(new Command.Annotate(annotation(owner, option)));
  }

  private void tell(Command command) {
    role.receive(peer -> peer.toManager(command));
  }

  private List<CatalogEntry.Verdict> verdicts() {
    return role.take(TOPICS.catalog(), CatalogEntry.FORMAT).stream()
        .filter(CatalogEntry.Outcome.class::isInstance)
        .map(entry -> ((CatalogEntry.Outcome) entry).verdict())
        .toList();
  }

  private Generation lastGeneration() {
    List<ToCoordinator> messages = toCoordinator();
    return (Generation) messages.get(messages.size() - 1);
  }

  private List<ToCoordinator> toCoordinator() {
    return role.takeInternal(TOPICS.replies(), ToCoordinator.FORMAT);
  }
}
