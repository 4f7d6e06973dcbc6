package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.report.DeviceKey;
import io.zeph.crypto.internal.report.LightKeys;
import io.zeph.crypto.internal.report.ProofStatement;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.explain.Explanation;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.Planner;
import io.zeph.server.internal.planner.Planning;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.shared.internal.wire.Format;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Task;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The two-server protocol between honest servers. */
class TwoServerTest extends TwoServerFleet {
  @Test
  void thousandDevices_firstHundredOffline_giveTheSumAndCountOfTheRest() {
    List<Device> devices =
        enrol(1000, LIGHT + "privacyPolicy: {lit: {option: proved, window: 1m}}");
    launch("CREATE STREAM q AS SELECT SUM(lit) AS total, COUNT(lit) AS n" + MINUTES);
    world.runUntil(minute(1));

    for (int id = 100; id < devices.size(); id++) {
      devices.get(id).read(minute(0), Map.of("lit", id % 2 == 1));
      devices.get(id).advance(minute(1)).upload();
    }
    settle(0);

    assertThat(outcomes()).containsExactly("450/900");
    assertThat(world.rows("q").get(0).get("n").asInt()).isEqualTo(900);
  }

  @Test
  void everyStatistic_withNoControllerAndRestartsBetweenSteps_isRight() {
    List<Device> devices = enrol(4, PROVED);
    launch(
        "CREATE STREAM q AS SELECT SUM(level) AS total, VAR_POP(level) AS spread, HISTOGRAM(steps)"
            + " AS shape"
            + MINUTES);
    host.crash();
    world.runUntil(minute(1));
    List<Map<String, Integer>> readings =
        List.of(
            Map.of("level", -20, "steps", 0),
            Map.of("level", -4, "steps", 10),
            Map.of("level", 300, "steps", 5),
            Map.of());

    for (int i = 0; i < devices.size(); i++) {
      devices.get(i).read(minute(0), readings.get(i));
      devices.get(i).advance(minute(1)).upload();
    }
    for (int step = 0; step < 200 && world.rows("q").isEmpty(); step++) {
      light.step();
      for (Task task : world.tasks()) {
        if (!task.consume(world.now())) {
          task.tick(world.now());
        }
        task.commit();
      }
      world.restartAll();
    }

    assertThat(outcomes()).containsExactly("276/4");
    JsonNode row = world.rows("q").get(0);
    assertThat(row.get("spread").asDouble())
        .isCloseTo((400 + 16 + 90_000) / 3.0 - 92 * 92, within(1e-6));
    assertThat(row.get("shape")).map(JsonNode::asInt).containsExactly(1, 2);
    assertThat(world.logs().of(world.topics().requests())).isEmpty();
  }

  @Test
  void pastRounds_ofSeveralReadings_areReleasedToALaterQuery() {
    List<Device> devices = enrol(3, PROVED.replace("1m", "2m"));
    for (int minute = 0; minute < 4; minute++) {
      report(minute, minute == 2 ? devices.subList(0, 1) : devices);
    }
    world.runUntil(minute(10));

    launch(
        "CREATE STREAM q WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:04') AS"
            + " SELECT SUM(level) AS total, VAR_POP(level) AS spread"
            + MINUTES.replace("1 MINUTE", "2 MINUTES"));
    settle(10);

    assertThat(outcomes()).containsExactly("14/3", "8/3");
    assertThat(world.rows("q").get(1).get("spread").asDouble()).isEqualTo(1.5);
  }

  /** The slots are level's count, sum and square, and steps' count, sum and two buckets. */
  enum Cheat {
    OUT_OF_RANGE(1, 301, 301 * 301, 1, 1, 1, 0),
    FALSE_SQUARE(1, 8, 63, 1, 1, 1, 0),
    TWO_HOT_BUCKETS(1, 8, 64, 1, 5, 1, 1),
    WRONG_KEY(1, 8, 64, 1, 1, 1, 0),
    WRONG_ROUND(1, 8, 64, 1, 1, 1, 0),
    UNSEALED(1, 8, 64, 1, 1, 1, 0),
    NONE(1, 8, 64, 1, 1, 1, 0);

    @SuppressWarnings("ImmutableEnumChecker") // Only read.
    final long[] values;

    Cheat(long... values) {
      this.values = values;
    }
  }

  @ParameterizedTest
  @EnumSource
  void invalidReport_isExcludedAndCounted_andTheRestRelease(Cheat cheat) {
    List<Device> devices = enrol(4, PROVED);
    launch(TOTALS);
    world.runUntil(minute(1));

    world.logs().append(world.topics().records(), "s3", cheating(devices.get(3), cheat));
    report(0, devices.subList(0, 3));

    assertThat(outcomes()).containsExactly(cheat == Cheat.NONE ? "15/4" : "7/3");
    assertThat(world.counted(ServerCounters.Event.STREAMS_EXCLUDED))
        .isEqualTo(cheat == Cheat.NONE ? Map.of() : Map.of("invalid_report", 1L));
  }

  @Test
  void repeatedOrForgedReport_countsOnce() {
    List<Device> devices = enrol(4, PROVED);
    launch(TOTALS);
    world.runUntil(minute(1));
    fill(devices.get(3), 0);
    byte[] real =
        devices.get(3).outbox().stream().filter(Report.FORMAT::matches).findFirst().orElseThrow();
    byte[] forged = real.clone();
    forged[100] ^= 1;

    Stream.of(forged, real, real, cheating(devices.get(3), Cheat.NONE))
        .forEach(each -> world.logs().append(world.topics().records(), "s3", each));
    report(0, devices.subList(0, 3));

    assertThat(outcomes()).containsExactly("15/4");
    assertThat(world.total(ServerCounters.Event.RECORDS_DUPLICATE)).isEqualTo(2);
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED))
        .isEqualTo(Map.of("forged", 1L));
  }

  @Test
  void tooFewReports_areWithheldWithoutAskingTheLightServer_untilLateOnesCome() {
    List<Device> devices = enrol(4, PROVED);
    launch(TOTALS);

    report(0, devices.subList(0, 2));
    settle(0);
    assertThat(outcomes()).containsExactly("records_missing");
    assertThat(sent(world.topics().trustees(), Dropouts.FORMAT)).isEmpty();

    report(0, devices.subList(2, 4));

    assertThat(outcomes()).containsExactly("records_missing", "15/4");
    assertThat(world.total(ServerCounters.Event.RECORDS_LATE)).isEqualTo(2);
  }

  @Test
  void devices_joinLateAreReplacedAndAreRevoked_whileTheQueryRunsOn() {
    List<Device> devices = new ArrayList<>(enrol(4, PROVED));
    launch(TOTALS);
    devices.addAll(enrol(1, PROVED));
    Device successor = replace(devices.get(0), 2);
    report(0, devices);
    report(1, devices);

    devices.add(successor);
    world.revoke("s1");
    report(2, devices);
    settle(2);

    assertThat(outcomes()).containsExactly("15/4", "31/5", "29/4");
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED))
        .containsOnlyKeys("outside_epoch");
  }

  @ParameterizedTest
  @MethodSource("tighterPolicies")
  void tightenedPolicy_appliesAtOnce_thoughTheDeviceReportsOn(String policy) {
    List<Device> devices = enrol(4, PROVED);
    launch(TOTALS);

    devices.get(3).setPolicy(policy);
    report(0, devices);
    report(1, devices);

    assertThat(outcomes()).containsExactly("7/3", "7/3");
  }

  static List<String> tighterPolicies() {
    return List.of(
        LIGHT + "privacyPolicy: {steps: {option: proved, clients: 3, window: 1m}}",
        PROVED.replaceFirst("clients: 3", "clients: 4"),
        PROVED.replace("[light]", "[other]"),
        "serviceID: other\n" + PROVED,
        "validFrom: 2025-03-02\n" + PROVED,
        "validTo: 2025-03-01\n" + PROVED);
  }

  @Test
  void pastRounds_areGroupedByTheMetadataOfTheirTime() {
    List<Device> devices = new ArrayList<>(enrol(host, 4, PROVED, Map.of("region", "north")));
    devices.addAll(enrol(host, 3, PROVED, Map.of("region", "south")));
    world.runUntil(minute(0) + 30_000);
    host.host()
        .apply(world.now(), registry -> registry.setMetadata("s3", Map.of("region", "south")));
    report(0, devices);
    report(1, devices);

    launch(TOTALS + " GROUP BY region WITH (START_TIME = '2025-03-01 12:00')");

    assertThat(outcomes()).containsExactlyInAnyOrder("15/4", "112/3", "7/3", "120/4");
  }

  @Test
  void metadata_thatLeavesTheGroupAsARoundStarts_appliesToIt() {
    List<Device> devices = enrol(host, 4, PROVED, Map.of("region", "north"));
    launch(TOTALS + " WHERE region = 'north'");

    host.host()
        .apply(world.now(), registry -> registry.setMetadata("s3", Map.of("region", "south")));
    report(0, devices);

    assertThat(outcomes()).containsExactly("7/3");
  }

  @ParameterizedTest
  @CsvSource({"1, 60001, malformed", "0, 120000, malformed", "7200000, 7260000, from_the_future"})
  void report_forNoRoundOrAFutureOne_isNotStored(long start, long end, String reason) {
    Credentials own = enrol(1, PROVED).get(0).credentials();
    Report report =
        new Report("s0", 0, new Window(minute(0) + start, minute(0) + end), Bytes.EMPTY);

    world
        .logs()
        .append(
            world.topics().records(),
            "s0",
            Report.FORMAT.encodeTagged(
                report, MacKey.of(StreamAuth.create(own.master(), "s0", 0).ingestKey())::hmac));
    world.settle();

    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED)).containsOnlyKeys(reason);
  }

  @Test
  void deletingPartOfARound_deletesItsReport_andNoOther() {
    List<Device> devices = enrol(3, PROVED.replace("1m", "2m"));
    IntStream.range(0, 6).forEach(minute -> report(minute, devices));

    host.host()
        .apply(
            world.now(),
            registry ->
                registry
                    .retention()
                    .delete(
                        "s0", Instant.ofEpochMilli(minute(3)), Instant.ofEpochMilli(minute(4))));
    world.settle();
    world
        .logs()
        .append(
            world.topics().records(),
            "s0",
            sent(world.topics().records(), Report.FORMAT).toList().get(3));
    launch(
        TOTALS
            .replace(
                " q ", " q WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:06') ")
            .replace("1 MINUTE", "2 MINUTES"));
    settle(6);

    assertThat(outcomes()).containsExactly("14/3", "records_missing", "14/3");
  }

  @Test
  void ownerWithManyPublicStreams_takesNoGroupFromTheOthers() {
    List<Device> devices = enrol(3, PROVED);
    world.enrol(
        host,
        IntStream.range(3, 9)
            .mapToObj(
                i ->
                    Enrolment.of("hoarder", "s" + i, "Sensor")
                        .withPolicy(PolicyText.of("policy", PUBLIC)))
            .toList());
    launch(TOTALS);

    report(0, devices);

    assertThat(outcomes()).containsExactly("7/3");
  }

  @ParameterizedTest
  @CsvSource({"1, 1, true", "1, 70000, false", "17, 1, false"})
  void annotation_withHugeTermsOrTooManyDevices_isRejected(
      int devices, int optionLength, boolean taken) {
    enrol(1, PROVED);
    world.settle();
    Annotation real =
        SignedAnnotation.FORMAT
            .decode(
                sent(world.topics().records(), SignedAnnotation.FORMAT).findFirst().orElseThrow())
            .annotation();
    Annotation.Epoch epoch = real.epochs().get(0);
    ReportTerms terms = epoch.registration().device().terms();
    Choice own = terms.choices().get(0);
    Choice padded =
        new Choice(
            own.attribute(),
            "x".repeat(optionLength),
            own.kind(),
            3,
            MINUTE,
            0,
            0,
            own.protocol(),
            null,
            own.limits());
    Registration registration =
        new Registration(
            new Registrant(
                new ReportTerms("service", "Sensor", MINUTE, 1, terms.columns(), List.of(padded)),
                epoch.registration().device().keyId()),
            Bytes.EMPTY,
            Bytes.EMPTY,
            0);
    PrivateKeys keys = PrivateKeys.generate(world.random());
    Bytes body =
        Bytes.of(
            Annotation.FORMAT.encode(
                new Annotation(
                    real.deployment(),
                    "odd",
                    1,
                    world
                        .issuer()
                        .issue(
                            Role.OWNER,
                            "odd",
                            keys.publicKeys(),
                            Instant.EPOCH,
                            Instant.ofEpochMilli(minute(9))),
                    "Sensor",
                    MINUTE,
                    real.skipTicks(),
                    Map.of(),
                    real.policy(),
                    0,
                    IntStream.range(0, devices)
                        .mapToObj(
                            i ->
                                new Annotation.Epoch(
                                    i,
                                    i,
                                    epoch.slots(),
                                    List.of(),
                                    false,
                                    Bytes.EMPTY,
                                    registration))
                        .toList())));

    world
        .logs()
        .append(
            world.topics().records(),
            "odd",
            SignedAnnotation.FORMAT.encode(
                new SignedAnnotation(body, keys.sign(SignedAnnotation.LABEL, body))));
    world.settle();

    assertThat(world.catalog().stream("odd").isPresent()).isEqualTo(taken);
  }

  @Test
  void erasure_deletesStoredReportsAndReceipts() {
    List<Device> devices = enrol(1, PROVED);
    report(0, devices);
    String sealed = reportsOf(devices.get(0)).get(0).sealed().hex();
    Supplier<Stream<String>> stored =
        () ->
            world.tasks().stream()
                .flatMap(task -> task.records().entries().values().stream())
                .map(value -> Bytes.of(value).hex());
    assertThat(stored.get()).anyMatch(value -> value.contains(sealed));

    host.host().apply(world.now(), registry -> registry.erase("s0"));
    world.settle();

    assertThat(stored.get()).noneMatch(value -> value.contains(sealed));
    assertThat(world.catalog().hasReceipts("s0")).isFalse();
  }

  @Test
  void groupsAndOtherAttributes_shareARound_butAnAttributeHasOneQuery() {
    enrol(host, 3, PROVED, Map.of("region", "north"));
    enrol(host, 3, PROVED, Map.of("region", "south"));
    launch(TOTALS + " GROUP BY region");
    launch("CREATE STREAM other AS SELECT SUM(steps) AS total" + MINUTES);

    report(0, world.devices());

    assertThat(outcomes()).containsExactlyInAnyOrder("7/3", "56/3");
    assertThat(outcomes("other")).containsExactly("6/6");
    assertThat(world.launch("CREATE STREAM again AS SELECT AVG(level) AS mean" + MINUTES).message())
        .contains("attribute_in_use");
  }

  @Test
  void laterQueryOfTheSameRound_isWithheldAsSpent() {
    String first = "WITH (START_TIME = '2025-03-01 12:00', END_TIME = '2025-03-01 12:01') AS";
    List<Device> devices = enrol(3, PROVED);
    launch(TOTALS.replace(" q AS", " q " + first));
    report(0, devices);

    launch(TOTALS.replace(" q AS", " again " + first));
    settle(0);

    assertThat(outcomes("again")).containsExactly("interval_spent");
  }

  @Test
  void noisyQuery_hasNoiseFromEachServer_untilTheBudgetIsSpent() {
    List<Device> devices = enrol(3, PROVED_NOISY);
    launch(NOISY_TOTALS);

    IntStream.range(0, 3).forEach(minute -> report(minute, devices));

    LightAnswer first =
        sent(world.topics().replies(), LightAnswer.FORMAT)
            .map(LightAnswer.FORMAT::decodeTagged)
            .findFirst()
            .orElseThrow();
    long withLightsNoise = open(first, devices).orElseThrow();
    // At a scale of 320,000 a draw is zero twice in a million.
    assertThat(withLightsNoise)
        .isNotEqualTo(7)
        .isNotEqualTo(world.rows("q").get(0).get("total").asLong());
    assertThat(outcomes()).element(1).asString().endsWith("/3");
    assertThat(outcomes()).element(2).isEqualTo("budget_exhausted");
    assertThat(sent(world.topics().trustees(), Dropouts.FORMAT))
        .as("the heavy server does not leave the budget to the light one")
        .hasSize(2);
    assertThat(world.launch(NOISY_TOTALS.replace(" q ", " again ") + OWN_RUN).message())
        .contains("attribute_in_use");

    report(60, devices);
    settle(60);
    assertThat(outcomes()).last().asString().endsWith("/3");
  }

  @Test
  void roundsBelowTheFloor_costNoBudget() {
    List<Device> devices = enrol(3, PROVED_NOISY);
    launch(NOISY_TOTALS);

    for (int minute = 0; minute < 6; minute++) {
      report(minute, minute == 0 || minute > 3 ? devices : devices.subList(0, 2));
      settle(minute);
      world.restartAll();
    }

    assertThat(outcomes().subList(1, 4)).containsOnly("records_missing");
    assertThat(outcomes().get(4)).endsWith("/3");
    assertThat(outcomes().get(5)).isEqualTo("budget_exhausted");
    assertThat(sent(world.topics().trustees(), Dropouts.FORMAT)).hasSize(2);
  }

  @Test
  void noisyQuery_takesOneStreamOfAnOwner_overAllItsGroups() {
    enrol(host, 3, PROVED_NOISY, Map.of("region", "north"));
    enrol(host, 3, PROVED_NOISY, Map.of("region", "south"));
    world.enrol(
        host,
        List.of(
            Enrolment.of("s0", "s6", "Sensor")
                .withPolicy(PolicyText.of("policy", PROVED_NOISY))
                .withMetadata(Map.of("region", "south"))));
    launch(NOISY_TOTALS + " GROUP BY region");

    report(0, world.devices());

    assertThat(outcomes()).hasSize(2).allMatch(outcome -> outcome.endsWith("/3"));
  }

  @Test
  void ownerWithASmallerBudget_isLeftOut_andStopsNobodyElse() {
    enrol(3, LIGHT + policy("provedAmple"));
    enrol(1, PROVED_NOISY);
    assertThat(explain(NOISY_TOTALS))
        .contains("1 stream: under two-server a group shares one budget");
    launch(NOISY_TOTALS);

    IntStream.range(0, 3).forEach(minute -> report(minute, world.devices()));

    assertThat(outcomes()).hasSize(3).allMatch(outcome -> outcome.endsWith("/3"));
  }

  /** By moving a total to the edge of the search, it could otherwise learn it from the outcome. */
  @Test
  void lyingLightServer_learnsOnlyOfTheTotalWithTheHeavyServersNoise() {
    List<Device> devices = enrol(3, LIGHT + policy("provedAmple"));
    launch(NOISY_TOTALS);
    RoundOutput output = new RoundOutput(world.bind(NOISY_TOTALS).outputMap());
    long edge = output.ranges(3).get(0).high().longValueExact();
    MacKey channel =
        MacKey.of(
            Channel.key(world.service().agreement(lightKeys()), plan().id(), lightKeys().id()));

    int rounds = 20;
    for (int minute = 0; minute < rounds; minute++) {
      light.crashBefore(Dropouts.FORMAT::matches);
      report(minute, devices);
      light.start();
      LightAnswer honest = ask(plan(), round(minute));
      light.crash();
      Bytes shift = padOf(edge - open(honest, devices, minute).orElseThrow());
      LightAnswer lie =
          new LightAnswer(
              honest.plan(),
              honest.lightServer(),
              minute(minute),
              honest.setHash(),
              null,
              List.of(Reports.addPoints(List.of(honest.pads().get(0), shift))));
      world
          .logs()
          .append(
              world.topics().replies(),
              plan().route(),
              LightAnswer.FORMAT.encodeTagged(lie, channel::hmac));
      world.settle();
      light.start();
      world.settle();
    }

    assertThat(outcomes())
        .hasSize(rounds)
        .contains("undecodable")
        .anyMatch(outcome -> outcome.endsWith("/3"));
  }

  @Test
  void lightServer_thatIsDownOrHasLostThePlan_givesTheSameResultLate() {
    List<Device> devices = enrol(3, PROVED);
    world.settle();
    light.crash();
    launch(TOTALS);
    long papers = world.logs().partition(world.topics().trustees(), 0).size();
    report(0, devices);
    world.runUntil(minute(1) + 30_000);
    assertThat(outcomes()).isEmpty();

    light.start();
    light.host().advance(Map.of(0, papers));
    world.settle();

    assertThat(outcomes()).containsExactly("7/3");
    assertThat(world.counted(ServerCounters.Event.TRUSTEE_REFUSALS))
        .containsOnlyKeys("unknown_plan");
  }

  @Test
  void registration_thatIsLost_isAskedForAgainWhileTheQueryWaits() {
    light.crash();
    List<Device> devices = enrol(3, PROVED);
    launch(TOTALS);
    light.start();
    light
        .host()
        .advance(Map.of(0, (long) world.logs().partition(world.topics().trustees(), 0).size()));

    IntStream.range(0, 3).forEach(minute -> report(minute, devices));

    assertThat(outcomes())
        .containsExactly("population_below_minimum", "population_below_minimum", "7/3");
  }

  @Test
  void forgedReceiptOrWrongPads_spoilNoRowUnseen() {
    List<Device> devices = enrol(3, PROVED);
    launch(TOTALS);
    collectReports(devices);
    light.crash();
    byte[] receipt =
        sent(world.topics().replies(), KeyReceipt.FORMAT).findFirst().orElseThrow().clone();
    receipt[receipt.length - 1] ^= 1;
    MacKey channel =
        MacKey.of(
            Channel.key(world.service().agreement(lightKeys()), plan().id(), lightKeys().id()));
    LightAnswer wrong =
        new LightAnswer(
            plan().id(),
            lightKeys().id(),
            minute(0),
            question(plan(), round(0)).setHash(),
            null,
            List.of(Reports.ZERO, Reports.ZERO));

    world.logs().append(world.topics().replies(), "s0", receipt);
    world
        .logs()
        .append(
            world.topics().replies(),
            plan().route(),
            LightAnswer.FORMAT.encodeTagged(wrong, (bytes, length) -> new byte[Format.TAG_LENGTH]));
    world.settle();
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED))
        .isEqualTo(Map.of("forged", 2L));
    world
        .logs()
        .append(
            world.topics().replies(),
            plan().route(),
            LightAnswer.FORMAT.encodeTagged(wrong, channel::hmac));
    world.settle();

    assertThat(outcomes()).containsExactly("undecodable");
  }

  @Test
  void explain_saysWhomOwnersTrustAndThatTheWindowIsFixed() {
    enrol(3, PROVED);
    enrol(1, PUBLIC);

    assertThat(explain(TOTALS))
        .contains(
            "[protocol, two-server]",
            "the light server light",
            "the two together could read everything",
            "fixed the window of 1m when it encrypted",
            "1 stream: the owner chose another protocol");
  }

  @Test
  void explain_saysThatAReplacedDeviceEndsThePastOfItsStream() {
    replace(enrol(3, PROVED).get(0), 2);
    world.runUntil(minute(3));

    assertThat(explain(TOTALS)).doesNotContain("replaced devices");
    assertThat(explain(TOTALS.replace(" q ", " q WITH (START_TIME = '2025-03-01 12:00') ")))
        .contains("1 of the streams got new devices, the first at 2025-03-01T12:02:00Z");
  }

  @Test
  void rows_thatEachDecodeInTime_areRefusedIfTogetherTheyWouldNot() {
    RoundOutput one =
        new RoundOutput(world.bind("SELECT VAR_POP(level) AS a" + MINUTES).outputMap());
    RoundOutput two =
        new RoundOutput(
            world.bind("SELECT VAR_POP(level) AS a, SUM(vast) AS b" + MINUTES).outputMap());
    RoundOutput other = new RoundOutput(world.bind("SELECT SUM(vast) AS b" + MINUTES).outputMap());
    int reports = (int) (RoundOutput.MAX_SPANS / 1_000_000_000);

    assertThat(one.undecodable(reports)).isEmpty();
    assertThat(other.undecodable(reports)).isEmpty();
    assertThat(two.undecodable(reports)).isPresent();
  }

  @Test
  void query_thatTheProtocolCannotServe_isRefusedWithItsReason() {
    enrol(3, LIGHT + "privacyPolicy: {vast: {option: proved, clients: 3, window: 1m}}");
    String total = "CREATE STREAM q AS SELECT SUM(vast) AS total" + MINUTES;
    String recipient = RecipientText.format(PrivateKeys.generate(world.random()).publicKeys());

    assertThat(world.launch(total.replace("1 MINUTE", "2 MINUTES")).message())
        .contains("window_fixed");
    assertThat(
            world
                .launch(total.replace(" q ", " q WITH (RECIPIENT = '" + recipient + "') "))
                .message())
        .contains("recipient_unsupported");
    assertThat(world.launch(total.replace("SUM", "VAR_POP")).message())
        .contains("could be too large to decode", "lower the bounds or scale of vast");
  }

  private String explain(String sql) {
    world.settle();
    BoundQuery query = world.bind(sql);
    Period period = Period.of(query, world.now());
    Planning planning =
        Planner.of(world.service(), world.catalog(), world.now(), Protocols::forPlanner)
            .plan(query, Long.MAX_VALUE, period);
    return Explanation.of(query, period, planning).toString();
  }

  /** Added to an answer, this raises the total. */
  private static Bytes padOf(long amount) {
    try (LightKeys.Roster roster =
        LightKeys.of(Secret.of(new byte[32])).roster(new byte[LightKeys.ID_LENGTH])) {
      return roster
          .answer(Bytes.EMPTY, List.of(List.of()), new BitSet(), new long[] {amount})
          .get(0);
    }
  }

  /** An honest report's proofs, around ciphertexts of the cheat's own. */
  private byte[] cheating(Device device, Cheat cheat) {
    Credentials own = device.credentials();
    StreamAuth auth = StreamAuth.create(own.master(), own.stream(), 0);
    DeviceKey key = DeviceKey.of(cheat == Cheat.WRONG_KEY ? own.master() : auth.reportSecret());
    Bytes round = RoundOutput.nameOf(own.deployment(), round(cheat == Cheat.WRONG_ROUND ? 1 : 0));
    Bytes context = Report.context(own.deployment(), own.stream(), 0, round(0));
    ProofStatement statement = layoutOf(device).statement();
    ProofStatement.Builder anything = ProofStatement.builder();
    statement.labels().forEach(anything::slot);
    byte[] report = key.report(statement, round, context, Cheat.NONE.values).toArray();
    System.arraycopy(
        key.report(anything.build(), round, context, cheat.values).toArray(),
        0,
        report,
        0,
        1 + 32 * cheat.values.length);
    Bytes sealed =
        cheat == Cheat.UNSEALED
            ? Bytes.of(report)
            : own.reporting().service().seal(Report.LABEL, context, report, world.random());
    return Report.FORMAT.encodeTagged(
        new Report(own.stream(), 0, round(0), sealed), MacKey.of(auth.ingestKey())::hmac);
  }
}
