package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.query.internal.result.Row;
import io.zeph.query.internal.sealed.SealedRow;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.explain.Explanation;
import io.zeph.server.internal.message.Period;
import io.zeph.server.internal.planner.Planner;
import io.zeph.server.internal.planner.Planning;
import io.zeph.server.internal.protocol.Protocols;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.Words;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.TrusteeNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An option's name is that of its protocol, and asks for ten owners or for three. */
class SmallCellsTest extends Fleet {
  private static final String MEDICAL =
      """
      name: Sensor
      tick: 10s
      idle: absent
      maxEventsPerTick: 1
      streamAttributes:
        - {name: heartrate, type: integer, min: 30, max: 230, by: [altitude], pairedWith: [hrv]}
        - {name: hrv, type: integer, min: 0, max: 300, optional: true}
        - {name: altitude, type: integer, min: 0, max: 9000, optional: true, buckets: {edges: [0, 500, 2500, 9000]}}
      streamPolicyOptions:
        - {name: pairwise, option: aggregate, clients: [3, 10], window: [1m], collusion: 0}
        - {name: trustees, option: aggregate, clients: [3, 10], window: [1m], collusion: 0, protocol: trustees}
        - {name: two-server, option: aggregate, clients: [3, 10], window: [1m], collusion: 0, protocol: two-server}
        - {name: open, option: public}
      """;
  private static final String RESEARCH =
      "SELECT AVG(heartrate) AS rate, AVG(heartrate BY altitude) AS rates, AVG(hrv) AS hrv,"
          + " COUNT(hrv) AS n"
          + MINUTES;
  private static final String HRV = "CREATE STREAM q AS SELECT SUM(hrv) AS total" + MINUTES;
  private static final String RATE_AND_HRV =
      HRV.replace("SELECT", "SELECT SUM(heartrate) AS rate,");
  private static final DeviceOptions OLD = DeviceOptions.DEFAULT.withLegacySdk();

  private final TrusteeNode trustee = world.addTrustee("t");
  private final Map<Device, List<Map<String, Integer>>> readings = new HashMap<>();
  private final List<Device> devices = new ArrayList<>();

  SmallCellsTest() {
    super(MEDICAL);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pairwise", "trustees", "two-server"})
  void oneOwnerOfEleven_aloneWithHrvAndAtAltitude_isInNoValue(String protocol) {
    eleven(protocol);

    JsonNode row = run("CREATE STREAM q AS " + RESEARCH);

    assertThat(row.get("rate").asDouble()).isEqualTo(70);
    assertThat(row.toString())
        .endsWith(
            """
            "rates":[null,null,null],"hrv":null,"n":1,\
            "suppressed":["rates","hrv"]}\
            """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pairwise", "trustees"})
  void recipient_getsTheSameSuppression(String protocol) {
    PrivateKeys doctor = PrivateKeys.generate(world.random());
    eleven(protocol);
    String with = "WITH (RECIPIENT = '" + RecipientText.format(doctor.publicKeys()) + "')";

    JsonNode row =
        run("CREATE STREAM q " + with + " AS " + RESEARCH.replace("AVG(heartrate) AS rate,", ""));
    SealedRow sealed =
        SealedRow.FORMAT.decode(Base64.getDecoder().decode(row.get("sealed").asText()));

    assertThat(row.has(Row.SUPPRESSED)).isFalse();
    assertThat(
            world
                .bind(sealed.source().sql())
                .projection()
                .released(
                    Map.of(),
                    sealed.window(),
                    sealed.open(doctor).orElseThrow(),
                    sealed.contributors())
                .json())
        .endsWith(
            "\"rates\":[60.0,null,null],\"hrv\":null,\"n\":1,\"suppressed\":[\"rates\",\"hrv\"]}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"pairwise", "trustees", "two-server"})
  void holders_areOwnersAndNotReadings(String protocol) {
    add(2, protocol, DeviceOptions.DEFAULT, 6);
    add(1, protocol, DeviceOptions.DEFAULT, 0);
    add(3, protocol, OLD, 0);
    assertThat(total(run(HRV))).isEqualTo("suppressed");
    readings.put(devices.get(2), hrv(1));
    world.restartAll();
    assertThat(total(play(1))).isEqualTo("13");
  }

  @ParameterizedTest
  @ValueSource(strings = {"pairwise", "trustees", "two-server"})
  void devicesWithoutProofs_openACellByItsCount(String protocol) {
    add(2, protocol, OLD, 6);
    add(1, protocol, OLD, 5);
    assertThat(total(run(HRV))).isEqualTo("suppressed");

    readings.put(devices.get(2), hrv(6));
    assertThat(total(play(1))).isEqualTo("18");
  }

  @ParameterizedTest
  @ValueSource(strings = {"pairwise", "trustees", "two-server"})
  void streamsOfOneOwner_areOneHolder(String protocol) {
    add(2, protocol, DeviceOptions.DEFAULT, 0);
    for (String stream : List.of("a", "b", "c")) {
      add(
          Enrolment.of("many", stream, "Sensor")
              .withPolicy(PolicyText.of("policy", policy(protocol, 3))),
          hrv(6));
    }

    assertThat(total(run(HRV))).isEqualTo("suppressed");
    if (!protocol.equals("two-server")) {
      assertThat(totalOfBits()).as("fewer would point at the owner of several").isEqualTo(3);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"pairwise", "trustees"})
  void publicOwners_areNoHolders(String protocol) {
    add(1, protocol, DeviceOptions.DEFAULT, 1);
    add(2, protocol, DeviceOptions.DEFAULT, 0);
    add(4, "open", DeviceOptions.DEFAULT, 6);

    assertThat(total(run(HRV))).isEqualTo("suppressed");
    assertThat(totalOfBits()).isEqualTo(1);
  }

  /** Else a count without a bit to match would point at the one owner who gives no bits. */
  @ParameterizedTest
  @ValueSource(strings = {"pairwise", "trustees", "two-server"})
  void fewOldDevices_keepTheBitsOfAllOthersShut(String protocol) {
    add(4, protocol, DeviceOptions.DEFAULT, 1);
    add(1, protocol, OLD, 1);

    assertThat(total(run(HRV))).isEqualTo("suppressed");
    if (!protocol.equals("two-server")) {
      assertThat(totalOfBits()).isNotIn(1L, 2L, 3L, 4L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"pairwise", "trustees"})
  void oldDeviceInALargeSet_hidesAmongProversWhoGiveNoBits(String protocol) {
    add(5, protocol, DeviceOptions.DEFAULT, 1);
    add(1, protocol, OLD, 1);

    assertThat(total(run(HRV))).isEqualTo("6");
    if (protocol.equals("pairwise")) {
      assertThat(totalOfBits()).isEqualTo(3);
    } else {
      assertThat(Math.abs(totalOfBits())).isGreaterThan(1 << 20);
    }
  }

  @Test
  void pairwise_proverLeftOutByTheServer_isNotSingledOut() {
    add(4, "pairwise", DeviceOptions.DEFAULT, 1);

    List<byte[]> tokens =
        answersTo(0b0111, () -> {}).stream().filter(Token.FORMAT::matches).toList();

    assertThat(tokens).hasSize(1);
    assertThat(
            tokens.stream()
                .map(token -> Token.FORMAT.decodeTagged(token).values().array())
                .mapToLong(words -> words[words.length - 1])
                .sum())
        .isZero();
  }

  @Test
  void pairwise_ownersWithoutBitsWhoMeetTheFloorOnlyWithARevokedOne_getNoToken() {
    useOwnParties();
    add(3, "pairwise", OLD, 1);
    add(3, "pairwise", DeviceOptions.DEFAULT, 1);

    List<byte[]> replies =
        answersTo(
            0b111000, () -> host.host().addRevocations(world.revocationOf("s0"), world.now()));

    assertThat(replies.stream().filter(Token.FORMAT::matches)).isEmpty();
    assertThat(refusals(replies)).contains(Refusal.FLOOR_TOO_LOW);
  }

  /** Else the count less the bits would be its own. */
  @ParameterizedTest
  @ValueSource(strings = {"pairwise", "trustees"})
  void ownerWithAPublicAttribute_givesBitsForItsOtherOnes(String protocol) {
    add(3, protocol, DeviceOptions.DEFAULT, 0);
    add(world.enrolment("mixed", withPublicHeartrate(protocol)), hrv(1));

    assertThat(total(run(RATE_AND_HRV))).isEqualTo("suppressed");
    assertThat(totalOfBits()).isEqualTo(1);
  }

  @Test
  void pairwise_bitsThatWereMadeAhead_followALaterChangeOfPolicy() {
    useOwnParties();
    add(3, "pairwise", DeviceOptions.DEFAULT, 0);
    add(1, "open", DeviceOptions.DEFAULT, 1);
    launch(RATE_AND_HRV);
    host.crashBefore(SmallCellsTest::isMemberSet);
    upload(0);
    host.start();
    host.host().workAhead();

    devices.get(3).setPolicy(withPublicHeartrate("pairwise"));
    settle(0);

    assertThat(totalOfBits()).isEqualTo(1);
  }

  /** The roster still has it as public, so its bit would make up for a missing holder. */
  @ParameterizedTest
  @ValueSource(strings = {"pairwise", "trustees"})
  void publicOwnerWhoHidesDuringAWindow_staysOutOfIt(String protocol) {
    add(2, protocol, DeviceOptions.DEFAULT, 1);
    add(1, protocol, DeviceOptions.DEFAULT, 0);
    add(1, "open", DeviceOptions.DEFAULT, 1);
    launch(HRV);
    world.runUntil(minute(0) + 30_000);
    devices.get(3).setPolicy(policy(protocol, 3));

    JsonNode row = play(0);
    assertThat(total(row)).isEqualTo("suppressed");
    assertThat(row.get("contributors").asInt()).isEqualTo(3);
    assertThat(total(play(1))).isEqualTo("3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"pairwise", "trustees"})
  void publicStreamsOfOneOwnerWhoLaterHidesAnAttribute_areOneHolder(String protocol) {
    add(3, protocol, DeviceOptions.DEFAULT, 0);
    for (String stream : List.of("a", "b", "c")) {
      add(
          Enrolment.of("many", stream, "Sensor")
              .withPolicy(PolicyText.of("policy", policy("open", 3))),
          hrv(1));
    }
    launch(RATE_AND_HRV);
    world.runUntil(minute(0) + 30_000);
    devices.subList(3, 6).forEach(device -> device.setPolicy(withPublicHeartrate(protocol)));

    assertThat(total(play(0))).isEqualTo("suppressed");
    assertThat(totalOfBits()).isEqualTo(3);
    assertThat(total(play(1))).isEqualTo("suppressed");
  }

  /** Else the total less its value would be that of two owners. */
  @ParameterizedTest
  @ValueSource(strings = {"pairwise", "trustees"})
  void holderWithAPublicAttribute_cannotOpenThatTimeLater(String protocol) {
    add(2, protocol, DeviceOptions.DEFAULT, 1);
    add(1, protocol, DeviceOptions.DEFAULT, 0);
    add(world.enrolment("mixed", withPublicHeartrate(protocol)), hrv(1));
    assertThat(total(run(RATE_AND_HRV))).isEqualTo("3");

    PolicyText open = PolicyText.of("policy", policy("open", 3)).withBackfill();
    host.host().apply(world.now(), registry -> registry.setPolicy("mixed", open));
    world.settle();
    String past = " r WITH (START_TIME = '%s', END_TIME = '%s') ";
    launch(
        HRV.replace(" q ", past.formatted(START, START.plusMillis(MINUTE)))
            + " GROUP BY STREAM_ID");
    settle(1);

    assertThat(outcomes("r")).containsExactly("interval_spent");
  }

  @Test
  void planOfPublicOwnersAlone_suppressesNothing() {
    add(1, "open", DeviceOptions.DEFAULT, 1);
    add(2, "open", DeviceOptions.DEFAULT, 0);

    assertThat(total(run(HRV))).isEqualTo("1");
  }

  @Test
  void noiseTooWeakToHideACell_isRefusedForExactOptions() {
    eleven("pairwise");
    String weak = "CREATE STREAM q WITH (EPSILON = 10.5) AS SELECT SUM(%s) AS total" + MINUTES;

    assertThat(world.launch(weak.formatted("hrv")).message()).contains("noise_too_weak");
    launch(weak.formatted("heartrate"));
    launch(HRV.replace(" q ", " r WITH (EPSILON = 10) "));
  }

  @Test
  void fieldNamedSuppressed_isRefusedAtLaunch_andStillBinds() {
    String sql = HRV.replace("total", "suppressed");

    assertThat(world.bind(sql).projection().fields()).containsOnlyOnce(Row.SUPPRESSED);
    assertThatThrownBy(() -> world.launch(sql)).hasMessageContaining("AS another name");
  }

  @Test
  void explain_namesTheThreshold_andTheDevicesWithoutProofs() {
    add(2, "pairwise", DeviceOptions.DEFAULT, 0);
    add(1, "pairwise", OLD, 0);
    world.settle();
    BoundQuery query = world.bind(HRV);
    Period period = Period.of(query, world.now());
    Planning planning =
        Planner.of(world.service(), world.catalog(), world.now(), Protocols::forPlanner)
            .plan(query, 1, period);

    assertThat(Explanation.of(query, period, planning).toString())
        .contains("fewer than 3 owners had are null", "1 of the devices cannot show");
  }

  @Test
  void pairwise_proversBelowTheFloor_sendZeros() {
    add(2, "pairwise", DeviceOptions.DEFAULT, 1);
    add(2, "pairwise", OLD, 1);

    assertThat(total(run(HRV))).isEqualTo("suppressed");
    assertThat(totalOfBits()).isZero();
  }

  @Test
  void pairwise_oldDeviceNamedAsAProver_getsNoToken() {
    add(1, "pairwise", DeviceOptions.DEFAULT, 1);
    add(2, "pairwise", OLD, 0);

    List<byte[]> replies = answersTo(0b111, () -> {});

    assertThat(replies.stream().filter(Token.FORMAT::matches)).isEmpty();
    assertThat(refusals(replies)).containsExactly(Refusal.INVALID_COUNTS);
  }

  @Test
  void pairwise_proversWhoMeetTheFloorOnlyWithARevokedOne_getNoToken() {
    useOwnParties();
    add(3, "pairwise", DeviceOptions.DEFAULT, 1);
    add(3, "pairwise", OLD, 0);

    List<byte[]> replies =
        answersTo(
            0b000111, () -> host.host().addRevocations(world.revocationOf("s0"), world.now()));

    assertThat(replies.stream().filter(Token.FORMAT::matches)).isEmpty();
    assertThat(refusals(replies)).contains(Refusal.FLOOR_TOO_LOW);
  }

  @Test
  void trustees_proversBelowTheFloor_stayMasked() {
    add(2, "trustees", DeviceOptions.DEFAULT, 1);
    add(2, "trustees", OLD, 1);

    assertThat(total(run(HRV))).isEqualTo("suppressed");
    assertThat(Math.abs(totalOfBits())).isGreaterThan(1 << 20);
  }

  @Test
  void trustees_oldDeviceNamedAsAProver_spoilsTheSet() {
    add(1, "trustees", DeviceOptions.DEFAULT, 1);
    add(2, "trustees", OLD, 0);
    launch(HRV);
    trustee.crashBefore(SetPart.FORMAT::matches);
    upload(0);
    trustee.start();
    SetPart real = SetPart.FORMAT.decode(sent(world.topics().trustees(), SetPart.FORMAT).get(0));
    SetPart.Header header = real.header();
    List<Descriptor> lie =
        real.descriptors().stream()
            .map(
                each ->
                    new Descriptor(
                        List.of(each.members().get(0)),
                        each.salt(),
                        each.tags(),
                        Bytes.of(new byte[] {1}),
                        Bytes.EMPTY))
            .toList();
    SetPart part =
        SetPart.of(
                header.plan(),
                header.route(),
                header.trustees(),
                header.window(),
                lie,
                world.service().keys())
            .get(0);

    OutgoingRecord answer =
        trustee.host().process(List.of(SetPart.FORMAT.encode(part)), world.now()).get(0);

    assertThat(TrusteeAnswer.FORMAT.decodeTagged(answer.value().toArray()).refusal())
        .isEqualTo(Refusal.INVALID_DESCRIPTOR);
  }

  @Test
  void twoServer_proversBelowTheFloor_getNoPadForTheirBits() {
    add(2, "two-server", DeviceOptions.DEFAULT, 1);
    add(2, "two-server", OLD, 1);

    assertThat(total(run(HRV))).isEqualTo("suppressed");
    byte[] answer = sent(world.topics().replies(), LightAnswer.FORMAT).get(0);
    assertThat(LightAnswer.FORMAT.decodeTagged(answer).pads()).as("a sum and a count").hasSize(2);
  }

  private void eleven(String protocol) {
    for (int i = 0; i < 11; i++) {
      add(
          world.enrolment("s" + i, policy(protocol, 10)),
          List.of(
              i < 10
                  ? Map.of("heartrate", 60, "altitude", 100)
                  : Map.of("heartrate", 170, "altitude", 3000, "hrv", 42)));
    }
  }

  private void add(int owners, String option, DeviceOptions device, int readingsOfHrv) {
    for (int i = 0; i < owners; i++) {
      add(
          world.enrolment("s" + devices.size(), policy(option, 3)).withDevice(device),
          hrv(readingsOfHrv));
    }
  }

  private void add(Enrolment enrolment, List<Map<String, Integer>> own) {
    Device device = world.enrol(host, List.of(enrolment)).get(0);
    devices.add(device);
    readings.put(device, own);
  }

  private static String policy(String option, int clients) {
    assumeTrue(!option.equals("two-server") || Reports.isAvailable());
    String choice =
        option.equals("open")
            ? "{option: open}"
            : "{option: %s, clients: %d}".formatted(option, clients);
    return "trustees: [t]\nprivacyPolicy: {heartrate: X, hrv: X, altitude: X}\n"
        .replace("X", choice);
  }

  private static String withPublicHeartrate(String option) {
    return policy(option, 3).replaceFirst("heartrate: \\{.*?}", "heartrate: {option: open}");
  }

  /** A reading in each of the window's six ticks, of which some have an hrv of 1. */
  private static List<Map<String, Integer>> hrv(int count) {
    return Stream.iterate(0, i -> i + 1)
        .limit(6)
        .map(i -> i < count ? Map.of("heartrate", 60, "hrv", 1) : Map.of("heartrate", 60))
        .toList();
  }

  private JsonNode run(String sql) {
    launch(sql);
    return play(0);
  }

  private JsonNode play(int minute) {
    upload(minute);
    settle(minute);
    return world.rows("q").get(minute);
  }

  private void upload(int minute) {
    world.runUntil(minute(minute + 1));
    for (Device device : devices) {
      List<Map<String, Integer>> own = readings.get(device);
      for (int tick = 0; tick < own.size(); tick++) {
        device.read(minute(minute) + tick * 10_000L, own.get(tick));
      }
      device.advance(minute(minute + 1)).upload();
    }
    world.settle();
  }

  private static String total(JsonNode row) {
    assertThat(row.get("status").asText()).as("%s", row).isEqualTo("released");
    assertThat(row.get("total").isNull()).isEqualTo(row.has(Row.SUPPRESSED));
    return row.has(Row.SUPPRESSED) ? Row.SUPPRESSED : row.get("total").asText();
  }

  /** What the server learns from the last word of all tokens and answers. */
  private long totalOfBits() {
    String replies = world.topics().replies();
    return Stream.of(
            sent(replies, Token.FORMAT).stream()
                .map(each -> Token.FORMAT.decodeTagged(each).values()),
            sent(replies, MaskedToken.FORMAT).stream()
                .map(MaskedToken.FORMAT::decodeTagged)
                .flatMap(SmallCellsTest::ofEachStream),
            sent(replies, TrusteeAnswer.FORMAT).stream()
                .map(each -> TrusteeAnswer.FORMAT.decodeTagged(each).values()))
        .flatMap(each -> each)
        .map(Words::array)
        .mapToLong(words -> words[words.length - 1])
        .sum();
  }

  private static Stream<Words> ofEachStream(MaskedToken token) {
    int width = token.values().length() / token.descriptor().members().size();
    return token
        .descriptor()
        .positions()
        .mapToObj(
            at ->
                Words.wrap(
                    Arrays.copyOfRange(token.values().array(), at * width, (at + 1) * width)));
  }

  /** Keeps the true set from the controllers, and shows them one with other provers. */
  private List<byte[]> answersTo(int provers, Runnable meanwhile) {
    launch(HRV);
    host.crashBefore(SmallCellsTest::isMemberSet);
    upload(0);
    host.start();
    meanwhile.run();
    Broadcast.Members real =
        sent(world.topics().requests(), Broadcast.FORMAT).stream()
            .map(Broadcast.FORMAT::decode)
            .filter(Broadcast.Members.class::isInstance)
            .map(Broadcast.Members.class::cast)
            .findFirst()
            .orElseThrow();
    Bytes named = Bytes.of(new byte[] {(byte) provers});
    byte[] covered =
        Broadcast.Members.authenticatedBytes(
            new Broadcast.Members(real.plan(), real.window(), real.set(), List.of(), named, 0)
                .setHash());
    List<Broadcast.MemberTag> tags = new ArrayList<>();
    for (var listing : world.catalog().streamsOf("Sensor")) {
      MacKey channel =
          MacKey.of(
              Channel.key(
                  world.service().agreement(listing.party()), real.plan(), listing.party().id()));
      tags.add(
          new Broadcast.MemberTag(
              listing.party().id(), Bytes.of(channel.hmac(covered, covered.length))));
    }
    Broadcast lie = new Broadcast.Members(real.plan(), real.window(), real.set(), tags, named, 0);
    return host.host().process(List.of(Broadcast.FORMAT.encode(lie)), world.now()).stream()
        .map(reply -> reply.value().toArray())
        .toList();
  }

  private static boolean isMemberSet(byte[] message) {
    return Broadcast.FORMAT.matches(message)
        && Broadcast.FORMAT.decode(message) instanceof Broadcast.Members;
  }

  private static List<Refusal> refusals(List<byte[]> replies) {
    return replies.stream()
        .filter(ReadyBatch.FORMAT::matches)
        .map(reply -> ReadyBatch.FORMAT.decodeTagged(reply).refusal())
        .filter(Objects::nonNull)
        .toList();
  }

  private List<byte[]> sent(String topic, Format<?> format) {
    return world.logs().of(topic).stream()
        .map(Logs.Message::value)
        .filter(format::matches)
        .toList();
  }
}
