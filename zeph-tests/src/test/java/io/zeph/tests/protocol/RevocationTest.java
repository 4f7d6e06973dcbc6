package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.server.internal.revocation.RevocationStore;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.PartyNode;
import io.zeph.tests.world.Task;
import io.zeph.tests.world.TrusteeNode;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RevocationTest extends Fleet {
  private static final Instant LATER = START.plus(Duration.ofDays(365));

  private final TrusteeNode trustee = world.addTrustee("t0");
  private final ControllerNode other = world.addController();
  private final List<Device> devices = enrolAll();

  private List<Device> enrolAll() {
    enrol(2, AT_LEAST_3);
    enrol(other, 2, AT_LEAST_3, Map.of());
    world.settle();
    return List.copyOf(world.devices());
  }

  @Test
  void listHandedToOneController_outlastsRestarts_andTheOwnerFillsNoFloor() {
    host.host().addRevocations(world.revocationOf("s3"), world.now());
    world.settle();
    world.restartAll();

    launch(TOTALS);
    report(0, devices);
    report(1, devices.subList(1, 4));
    settle(1);

    assertThat(outcomes()).containsExactly("7/3", "records_missing");
  }

  @Test
  void party_keepsARevocationByItself_thoughLaterListsLeaveItOut() {
    Bytes certificate = certificateOf("s0");
    host.host().addRevocations(world.revocationOf("s0"), world.now());
    host.host().addRevocations(list(List.of(), START, LATER), world.now());
    host.crash();
    host.start();

    assertThatThrownBy(
            () ->
                host.host()
                    .apply(
                        world.now(),
                        registry -> registry.installCertificates(Map.of("s0", certificate))))
        .hasMessageContaining("revoked");
  }

  @ParameterizedTest
  @ValueSource(strings = {"transformer", "controller", "trustee"})
  void listHandedToAnyParty_reachesAll(String party) {
    Bytes list = serviceRevoked(0);
    switch (party) {
      case "transformer" -> world.revoke(list);
      case "controller" -> host.host().addRevocations(list, world.now());
      default -> trustee.host().addRevocations(list, world.now());
    }
    world.settle();
    world.restartAll();

    Stream.of(host, other, trustee).forEach(RevocationTest::assertKnows);
  }

  @Test
  void controllerThatJoinsLater_asksForALongList_alsoAfterACrashInTheMiddleOfIt() {
    host.host().addRevocations(serviceRevoked(15_000), world.now());
    stepThroughCrashes();
    assertKnows(other);

    ControllerNode late = skipToTheEnd(world.addController());
    enrol(late, 1, AT_LEAST_3, Map.of());
    late.crashBefore(
        message ->
            Notice.FORMAT.matches(message)
                && Notice.FORMAT.decode(message) instanceof Notice.Part part
                && part.number() == 1);
    world.runUntil(world.now() + MINUTE);
    assertThat(late.isUp()).isFalse();
    late.start();
    world.runUntil(world.now() + MINUTE);

    assertKnows(late);
    assertThat(world.logs().of(world.topics().requests()))
        .allMatch(message -> message.value().length < Topics.MAX_MESSAGE_BYTES);
  }

  @Test
  void partyThatWasAwayForLongerThanItsTopicKeepsMessages_catchesUp() {
    trustee.crash();
    world.revoke(serviceRevoked(0));
    world.settle();
    trustee.start();
    trustee.host().advance(Map.of(0, (long) world.logs().of(world.topics().trustees()).size()));

    world.runUntil(world.now() + 61 * MINUTE);

    assertKnows(trustee);
  }

  @Test
  void shardWhoseInputWasLost_catchesUp() {
    Task shard = world.tasks().get(1);
    shard.crash();
    host.host().addRevocations(world.revocationOf("s3"), world.now());
    world.settle();
    shard.start(world.now());
    shard.seek(world.logs().partition(world.topics().records(), 0).size());

    world.runUntil(world.now() + 61 * MINUTE);

    assertThat(new RevocationStore(world.service(), shard.state()).held().lists()).hasSize(1);
  }

  @Test
  void offerThatWasLost_isMadeAgain() {
    host.host().addRevocations(serviceRevoked(0), world.now());
    host.host().delivered(host.host().newestInOutbox());
    world.runUntil(world.now() + 60 * MINUTE);
    assertThat(other.host().distrust()).isEmpty();

    host.host().process(List.of(), world.now());
    world.settle();

    assertKnows(other);
  }

  @Test
  void listThatAllHave_isNotSentAgain() {
    host.host().addRevocations(world.revocationOf("s3"), world.now());
    world.settle();
    world.restartAll();
    world.runUntil(world.now() + 180 * MINUTE);

    assertThat(
            world.logs().of(world.topics().replies()).stream()
                .map(Logs.Message::value)
                .filter(Notice.FORMAT::matches))
        .hasSize(1);
  }

  @Test
  void newList_travelsWithoutTheEarlierOnesThatStillCount() {
    for (int serial = 1; serial <= 4; serial++) {
      world.revoke(list(List.of(BigInteger.valueOf(serial)), START.plusSeconds(serial), LATER));
      world.settle();
    }
    world.runUntil(world.now() + MINUTE);

    assertThat(world.service().storedRevocations().lists()).hasSize(4);
    assertThat(noticesToTrustees()).filteredOn(Notice.Part.class::isInstance).hasSize(4);
  }

  @Test
  void summariesThatAStrangerSendsAgain_doNotFillTheJournal() {
    for (String stream : List.of("s2", "s3")) {
      world.revoke(world.revocationOf(stream));
      world.settle();
    }
    long before = trustee.host().committed();

    noticesToTrustees()
        .filter(Notice.Summary.class::isInstance)
        .forEach(old -> trustee.host().process(List.of(Notice.FORMAT.encode(old)), world.now()));

    assertThat(trustee.host().committed()).isEqualTo(before);
  }

  @Test
  void oldListThatAnybodySends_stopsNobody() {
    offer(
        Trust.of(world.issuer().certificate())
            .read(list(List.of(), Instant.EPOCH, START.minusSeconds(1))));
    launch(TOTALS);
    report(0, devices);

    assertThat(world.service().storedRevocations().lists()).hasSize(1);
    assertThat(outcomes()).containsExactly("15/4");
  }

  @Test
  void controllerWhoseOwnListExpires_refusesUntilALaterOneReachesIt() {
    host.host().addRevocations(list(List.of(), START, START.plusSeconds(30)), world.now());
    launch(TOTALS);
    report(0, devices);
    trustee.host().addRevocations(list(List.of(), START.plusSeconds(60), LATER), world.now());
    report(1, devices);

    assertThat(outcomesOf(0)).containsExactly("certificates_invalid", "15/4");
    assertThat(outcomesOf(1)).containsExactly("15/4");
  }

  @Test
  void listOfAnotherIssuer_andAForgedSummary_changeNothing() {
    Issuer stranger = Issuer.create("issuer", Instant.EPOCH, LATER, world.random());
    BigInteger serial = Trust.parseUnverified(world.serviceCertificate()).serial();
    RevocationList forged =
        Trust.of(stranger.certificate())
            .read(stranger.revocationList(List.of(serial), START, LATER));
    Notice summary =
        Notice.Summary.signed(
            world.topics(), 0, List.of(forged.id()), PrivateKeys.generate(world.random()));

    offer(forged);
    host.host()
        .process(
            Stream.of(Notice.Part.of(forged).get(0), summary).map(Notice.FORMAT::encode).toList(),
            world.now());

    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED)).containsEntry("forged", 1L);
    assertThat(host.host().outbox()).isEmpty();
    assertThat(host.host().distrust()).isEmpty();
  }

  @Test
  void newProcessOfTheTransformer_findsTheListsInEachShardAndTheManager() {
    Identity owner = Trust.parseUnverified(certificateOf("s0"));
    host.host().addRevocations(world.revocationOf("s0"), world.now());
    world.settle();

    List<Boolean> knows = new ArrayList<>();
    for (Task task : world.tasks()) {
      ServiceContext old = world.service();
      Trust pinned = Trust.of(world.issuer().certificate());
      ServiceContext fresh =
          new ServiceContext(
              old.topics(),
              old.partitions(),
              old.name(),
              old.keys(),
              old.certificate(),
              () -> pinned,
              old.timing(),
              List::of,
              Setups.none());
      knows.add(
          new RevocationStore(fresh, task.state()).held().lists().size() == 1
              && fresh.trust().isRevoked(owner));
    }

    assertThat(Collections.frequency(knows, true)).isEqualTo(1 + world.partitions());
  }

  /** The manager and the shards crash after each message that they commit. */
  private void stepThroughCrashes() {
    host.step();
    for (boolean worked = true; worked; ) {
      worked = false;
      for (int i = 0; i < world.tasks().size(); i++) {
        Task task = world.tasks().get(i);
        boolean coordinator = i > 0 && i % 2 == 0;
        while (task.consume(world.now())) {
          worked = true;
          task.commit();
          if (!coordinator) {
            task.crash();
            task.start(world.now());
          }
        }
      }
    }
    world.runUntil(world.now() + MINUTE);
  }

  /** As a controller's shell does in partitions that are new to it. */
  private ControllerNode skipToTheEnd(ControllerNode node) {
    for (int partition = 0; partition < world.partitions(); partition++) {
      long end = world.logs().partition(world.topics().requests(), partition).size();
      node.host().follow(Map.of(partition, end));
    }
    return node;
  }

  private Stream<Notice> noticesToTrustees() {
    return world.logs().of(world.topics().trustees()).stream()
        .map(Logs.Message::value)
        .filter(Notice.FORMAT::matches)
        .map(Notice.FORMAT::decode);
  }

  private void offer(RevocationList list) {
    Notice.Part.of(list)
        .forEach(
            part -> world.logs().append(world.topics().replies(), "", Notice.FORMAT.encode(part)));
    world.settle();
  }

  /** Every party shows that it has this list, since it then refuses the service. */
  private Bytes serviceRevoked(int others) {
    List<BigInteger> serials = new ArrayList<>();
    IntStream.range(0, others).forEach(i -> serials.add(new BigInteger(127, world.random())));
    serials.add(Trust.parseUnverified(world.serviceCertificate()).serial());
    return list(serials, START, LATER);
  }

  private static void assertKnows(PartyNode<?> party) {
    assertThat(party.host().distrust().orElseThrow()).contains("revoked");
  }

  private Bytes list(List<BigInteger> serials, Instant from, Instant until) {
    return world.issuer().revocationList(serials, from, until);
  }

  private Bytes certificateOf(String stream) {
    return world.catalog().stream(stream).orElseThrow().owner().certificate();
  }
}
