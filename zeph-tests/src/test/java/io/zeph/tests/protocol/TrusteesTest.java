package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.ReleaseInfo;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.explain.Explanation;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.Planner;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.TimeLimits;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The protocol with trustees, under an honest server. */
class TrusteesTest extends TrusteeFleet {
  @Test
  void controllerDiesAtAnyStep_theWindowIsReleasedWithAllTokensThatCame() {
    List<Device> devices = new ArrayList<>(enrol(3, HELD));
    ControllerNode early = world.addController();
    ControllerNode late = world.addController();
    devices.addAll(enrol(early, 1, HELD, Map.of()));
    devices.addAll(enrol(late, 1, HELD, Map.of()));
    launch(TOTALS);
    early.crashBefore(RequestBatch.FORMAT::matches);

    report(0, devices);
    late.crash();
    waitOut(0);

    assertThat(outcomesOf(0)).containsExactly("23/4");
  }

  @Test
  void trusteeDiesAndReturns_sameResultLate_andLaterWindowsToo() {
    List<Device> devices = enrol(4, HELD);
    launch(TOTALS);
    trustees.get(1).crashBefore(SetPart.FORMAT::matches);
    report(0, devices);
    report(1, devices.subList(0, 3));
    world.runUntil(minute(2) + SETTLED);
    world.restartAll();
    world.runUntil(minute(20));
    assertThat(outcomes()).containsOnly("records_missing");

    trustees.get(1).start();
    world.settle();

    assertThat(outcomes()).startsWith("15/4", "7/3", "records_missing");
  }

  @Test
  void trusteeMissedThePlan_getsItAgain_andNoWindowIsLost() {
    List<Device> devices = enrol(3, HELD);
    trustees.get(1).crash();
    launch(TOTALS);
    trustees.get(1).start();
    trustees
        .get(1)
        .host()
        .follow(Map.of(0, (long) world.logs().of(world.topics().trustees()).size()));
    world.restartAll();

    report(0, devices);

    assertThat(outcomes()).containsExactly("7/3");
    assertThat(world.counted(ServerCounters.Event.TRUSTEE_REFUSALS))
        .containsEntry("unknown_plan", 1L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void controllerMissedThePlan_getsItAgain_andIsBackInTheNextWindow(boolean withTrustees) {
    String policy = withTrustees ? HELD : AT_LEAST_3;
    ControllerNode absent = world.addController();
    enrol(3, policy);
    enrol(absent, 1, policy, Map.of());
    absent.crash();
    launch(TOTALS);
    absent.start();
    for (int partition = 0; partition < world.partitions(); partition++) {
      long end = world.logs().partition(world.topics().requests(), partition).size();
      absent.host().follow(Map.of(partition, end));
    }
    world.restartAll();

    report(0, world.devices());
    report(1, world.devices());

    assertThat(outcomes()).containsExactly("7/3", "15/4");
  }

  @Test
  void deferredToken_crashBetweenCommitAndSend_isStillSent() {
    List<Device> devices = enrol(3, HELD);
    launch(TOTALS);
    host.crash();
    report(0, devices);
    host.start();
    host.host()
        .process(
            world.logs().of(world.topics().requests()).stream().map(Logs.Message::value).toList(),
            minute(0));
    IntStream.range(0, world.partitions())
        .forEach(
            partition ->
                host.host()
                    .follow(
                        Map.of(
                            partition,
                            (long)
                                world
                                    .logs()
                                    .partition(world.topics().requests(), partition)
                                    .size())));

    host.host().process(List.of(), minute(1));
    world.restartAll();
    world.settle();

    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void renewedOrLapsedCertificateInTheConfiguration_isPassedOver() {
    for (Instant until : List.of(START.minusSeconds(1), START.plusSeconds(3600))) {
      world
          .trusteeCertificates()
          .add(
              0,
              world
                  .issuer()
                  .issue(
                      Role.TRUSTEE, "t0", trusteeKeys.get(0).publicKeys(), Instant.EPOCH, until));
    }
    List<Device> devices = enrol(3, HELD);
    launch(TOTALS);

    report(0, devices);

    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void explain_tooFewOwners_saysSoAndBlamesNoProtocol() {
    enrol(2, HELD);

    assertThat(explain(TOTALS)).anyMatch(line -> line.endsWith("(floor_too_low)"));
  }

  @Test
  void trusteeNeverReturns_withheldAfterTheTimeout() {
    List<Device> devices = enrol(3, HELD);
    launch(TOTALS + " WITH (END_TIME = '2025-03-01 12:01')");
    trustees.get(0).crash();
    report(0, devices);

    world.runUntil(minute(1) + TimeLimits.DEFAULT.trusteeTimeout().toMillis() - 1);
    assertThat(outcomes()).isEmpty();
    world.runUntil(world.now() + SETTLED);
    assertThat(outcomes()).containsExactly("trustee_missing");
  }

  @Test
  void controllerReturnsAfterTheClose_spendsNothingOnThatWindow() {
    List<Device> devices = new ArrayList<>(enrol(3, HELD));
    ControllerNode absent = world.addController();
    devices.addAll(enrol(absent, 1, HELD, Map.of()));
    launch(TOTALS);
    absent.crash();
    report(0, devices);
    waitOut(0);

    absent.start();
    world.settle();

    assertThat(outcomesOf(0)).containsExactly("7/3");
    assertThat(tokens()).hasSize(3);
    List<ReleaseInfo> releases =
        absent.host().inspect(world.now(), reports -> reports.releases("s3"));
    assertThat(releases).isEmpty();
  }

  @Test
  void requestRepeatedAfterARestart_getsTheSameBytes() {
    List<Device> devices = enrol(3, HELD);
    launch(TOTALS);
    report(0, devices);
    world.restartAll();

    List<OutgoingRecord> again =
        host.host()
            .process(sent(world.topics().requests(), RequestBatch.FORMAT).toList(), world.now());

    assertThat(again)
        .map(reply -> MaskedToken.FORMAT.decodeTagged(reply.value().toArray()))
        .containsExactlyInAnyOrderElementsOf(tokens());
  }

  @Test
  void ownerWithSeveralStreams_eachTakesPartAlone_andTheOwnerCountsOnce() {
    List<Device> devices = new ArrayList<>(enrol(3, HELD));
    devices.addAll(
        world.enrol(
            host,
            List.of(
                Enrolment.of("s0", "s3", "Sensor")
                    .withPolicy(PolicyText.of("policy", HELD).withBackfill()))));
    launch(TOTALS);

    report(0, devices);
    report(1, devices.subList(1, 4));
    report(2, List.of(devices.get(0), devices.get(1), devices.get(3)));
    settle(2);

    assertThat(outcomes()).containsExactly("15/3", "14/3", "records_missing");
  }

  @Test
  void ledger_isSharedWithThePairwiseProtocol() {
    List<Device> devices = enrol(3, HELD);
    String first = " WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:01')";
    launch(TOTALS + first);
    report(0, devices);
    settle(0);
    devices.forEach(device -> device.setPolicy("backfill: true\n" + AT_LEAST_3));

    launch(TOTALS.replace(" q ", " again ") + first);
    settle(1);

    assertThat(outcomes()).containsExactly("7/3");
    assertThat(outcomes("again")).containsExactly("interval_spent");
  }

  @Test
  void noisyQuery_onlyTrusteesAddNoise_untilTheBudgetIsSpent() {
    List<Device> devices = enrol(3, HELD_NOISY);
    launch(TOTALS + " WITH (EPSILON = 1)");
    report(0, devices);
    assertThat(tokens())
        .map(
            token ->
                masked(token) + IntStream.range(0, 3).mapToLong(i -> unmasking(i, token)).sum())
        .containsExactly(1L, 2L, 4L);
    long noise = 0;
    for (TrusteeAnswer answer : answers()) {
      int trustee = List.of(idOf(0), idOf(1), idOf(2)).indexOf(answer.trustee());
      long draw =
          answer.values().array()[0]
              - tokens().stream().mapToLong(token -> unmasking(trustee, token)).sum();
      assertThat(draw).isNotZero();
      noise += draw;
    }

    report(1, devices);
    report(2, devices);

    assertThat(outcomes()).hasSize(3).startsWith(7 + noise + "/3").endsWith("budget_exhausted");
  }

  /** A draw has variance 2q/(1-q)², about 2 scale². The bounds are over five deviations wide. */
  @Test
  void noise_isOneWholeDrawForEachTrustee_andTheIntervalsKnowIt() {
    List<Device> devices = enrol(3, ALL_THREE + policy("plenty"));
    launch("CREATE STREAM q AS SELECT HISTOGRAM(steps) AS shape" + MINUTES + " WITH (EPSILON = 1)");
    int windows = 300;
    IntStream.range(0, windows).forEach(minute -> report(minute, devices));

    double scale = 2 * 4 * 6;
    double squares = 0;
    int covered = 0;
    for (JsonNode row : world.rows("q")) {
      for (int bucket = 0; bucket < 2; bucket++) {
        long truth = bucket == 0 ? 3 : 0;
        squares += Math.pow(row.get("shape").get(bucket).asDouble() - (double) truth, 2);
        JsonNode interval = row.get("ci95").get("shape").get(bucket);
        covered += interval.get(0).asLong() <= truth && truth <= interval.get(1).asLong() ? 1 : 0;
      }
    }
    assertThat(squares / (2 * windows) / (2 * scale * scale)).isBetween(2.1, 4.1);
    assertThat(covered / (2.0 * windows)).isBetween(0.90, 0.995);
  }

  @Test
  void ownersOfBothProtocols_theLargerRosterWins_andASecondQueryGetsTheRest() {
    List<Device> devices = new ArrayList<>(enrol(3, AT_LEAST_3));
    devices.addAll(enrol(4, HELD));
    assertThat(explain(TOTALS))
        .contains(
            "protocol: trustees",
            "left out: 3 streams: the owner chose another protocol (wrong_protocol)");
    launch(TOTALS);
    launch(TOTALS.replace(" q ", " rest "));

    report(0, devices);

    assertThat(outcomes()).containsExactly("120/4");
    assertThat(outcomes("rest")).containsExactly("7/3");
  }

  @Test
  void explain_namesTheTrusteesThatOwnersTrust_andWhoIsLeftOut() {
    enrol(2, "trustees: [t0]\n" + policy("held"));
    enrol(1, "trustees: [t0, t2, elsewhere]\n" + policy("held"));
    enrol(1, "trustees: [elsewhere]\n" + policy("held"));

    assertThat(explain(TOTALS))
        .contains(
            "owners trust: that one of the trustees t0 (named by 3), t2 (named by 1) is honest, and"
                + " that at most 1 other owners side with the server",
            "left out: 1 stream: no trustee that the owner trusts takes part (no_trusted_trustee)");
  }

  @Test
  void controllers_getTheirOwnSeats_andNeverTheRosterOrTheSet() {
    List<Device> devices = enrol(5, HELD);
    launch(TOTALS);
    report(0, devices);

    assertThat(outcomes()).containsExactly("31/5");
    assertThat(broadcasts(world.topics().requests()))
        .hasOnlyElementsOfType(Broadcast.Assignment.class);
  }

  @Test
  void policyWithoutTrustees_forAnOptionThatNeedsThem_isRefusedAsInput() {
    assertThatThrownBy(() -> enrol(1, policy("held")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("trustees: [NAME]");
  }

  @Test
  void trusteeLeavesTheConfiguration_theNextGenerationGoesOnWithoutIt() {
    List<Device> devices = enrol(3, HELD);
    launch(TOTALS);
    world.trusteeCertificates().remove(2);
    report(0, devices);
    report(1, devices);
    trustees.get(2).crash();

    report(2, devices);

    assertThat(outcomes()).containsExactly("7/3", "7/3", "7/3");
    assertThat(world.counted(ServerCounters.Event.TRUSTEE_REFUSALS)).isEmpty();
  }

  private List<String> explain(String sql) {
    BoundQuery query = world.bind(sql);
    world.settle();
    Period period = Period.of(query, world.now());
    return Explanation.of(
            query,
            period,
            Planner.of(world.service(), world.catalog(), world.now(), Protocols::forPlanner)
                .plan(query, Long.MAX_VALUE, period))
        .stream()
        .map(line -> String.join(": ", line))
        .toList();
  }
}
