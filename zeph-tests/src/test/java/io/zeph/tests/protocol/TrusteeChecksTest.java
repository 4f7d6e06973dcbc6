package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.Trustee;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.controller.internal.trustee.TrusteeRuntime;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.ledger.Database;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.RowSensitivity;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.TrusteeNode;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What trustees and controllers refuse a dishonest server. */
class TrusteeChecksTest extends TrusteeFleet {
  @Test
  void tokenAfterTheClose_staysUndecodableFromTheWholeLog() {
    List<Device> devices = new ArrayList<>(enrol(3, HELD));
    ControllerNode slow = world.addController();
    devices.addAll(enrol(slow, 1, HELD, Map.of()));
    launch(TOTALS);
    slow.crash();
    report(0, devices);
    waitOut(0);
    slow.start();
    // The server keeps back that the window has closed.
    slow.host()
        .process(sent(world.topics().requests(), RequestBatch.FORMAT).toList(), world.now())
        .forEach(reply -> world.logs().append(reply.topic(), reply.key(), reply.value().toArray()));
    world.settle();
    MaskedToken late = tokens().get(3);

    List<Long> log = new ArrayList<>();
    tokens().subList(0, 3).forEach(token -> log.add(masked(token)));
    answers().forEach(answer -> log.add(answer.values().array()[0]));
    assertThat(outcomesOf(0)).containsExactly("7/3");
    assertThat(anyCombinationOpens(masked(late), log)).isFalse();
    assertThat(ask(0, descriptors()).refusal()).isEqualTo(Refusal.ALREADY_ANSWERED);
    assertThat(masked(late) + unmasking(0, late) + unmasking(1, late) + unmasking(2, late))
        .isEqualTo(8);
  }

  @Test
  void secondSet_isRefused_afterARestartAndAfterThePlanWasRetiredAndSentAgain() {
    playFirstWindow(4, HELD, "");
    List<Descriptor> smaller = descriptors().subList(0, 3);
    assertThat(ask(0, smaller).refusal()).isEqualTo(Refusal.ALREADY_ANSWERED);

    world.restartAll();
    assertThat(ask(0, smaller).refusal()).isEqualTo(Refusal.ALREADY_ANSWERED);

    world.submit(id -> new Command.Terminate(id, "q"));
    world.restartAll();
    trustees
        .get(0)
        .host()
        .process(sent(world.topics().trustees(), Broadcast.FORMAT).limit(2).toList(), world.now());
    assertThat(trustees.get(0).host().size().plans()).isEqualTo(1);
    assertThat(ask(0, smaller).refusal()).isEqualTo(Refusal.ALREADY_ANSWERED);
  }

  @Test
  void sameSetAgain_afterARestart_getsTheSameNoise() {
    playFirstWindow(3, HELD_NOISY, " WITH (EPSILON = 1)");
    List<SetPart> set =
        sent(world.topics().trustees(), SetPart.FORMAT).map(SetPart.FORMAT::decode).toList();
    world.restartAll();

    TrusteeAnswer again = answerTo(set, 0);

    assertThat(again.refusal()).isNull();
    assertThat(answers()).contains(again);
  }

  @Test
  void trusteesShownDifferentSets_yieldNothing() {
    holdFirstWindow(4, HELD);

    List<Long> answers =
        Stream.of(ask(0, descriptors()), ask(1, descriptors()), ask(2, descriptors().subList(0, 3)))
            .map(answer -> answer.values().array()[0])
            .toList();

    for (MaskedToken token : tokens()) {
      List<Long> others = new ArrayList<>(answers);
      tokens().stream()
          .filter(other -> !other.equals(token))
          .forEach(other -> others.add(masked(other)));
      assertThat(anyCombinationOpens(masked(token), others)).isFalse();
    }
  }

  @Test
  void allTrusteesButOneSideWithTheServer_onlyThePermittedTotalOpens() {
    holdFirstWindow(4, HELD);
    List<Long> stripped =
        tokens().stream()
            .map(token -> masked(token) + unmasking(1, token) + unmasking(2, token))
            .toList();

    assertThat(ask(0, descriptors().subList(0, 2)).refusal()).isEqualTo(Refusal.FLOOR_TOO_LOW);
    long answer = ask(0, descriptors()).values().array()[0];
    assertThat(ask(0, descriptors().subList(0, 3)).refusal()).isEqualTo(Refusal.ALREADY_ANSWERED);

    assertThat(stripped.stream().mapToLong(word -> word).sum() + answer).isEqualTo(15);
    for (int left = 0; left < stripped.size(); left++) {
      List<Long> rest = new ArrayList<>(stripped);
      rest.remove(left);
      assertThat(anyCombinationOpens(answer, rest)).isFalse();
      assertThat(anyCombinationOpens(stripped.get(left), rest)).isFalse();
    }
  }

  @Test
  void floorFilledWithCopiesOrInventedDescriptors_isRefused() {
    holdFirstWindow(4, HELD);
    Descriptor victim = descriptors().get(0);
    List<Descriptor> moved =
        IntStream.range(0, 3)
            .mapToObj(
                seat ->
                    new Descriptor(
                        List.of(seat), victim.salt(), victim.tags(), Bytes.EMPTY, Bytes.EMPTY))
            .toList();
    List<Descriptor> beyond = new ArrayList<>(descriptors());
    beyond.add(new Descriptor(List.of(4), victim.salt(), victim.tags(), Bytes.EMPTY, Bytes.EMPTY));

    assertThat(
            List.of(
                ask(0, List.of(victim, victim, victim)),
                ask(0, moved),
                ask(0, beyond),
                ask(
                    0,
                    List.of(
                        new Descriptor(
                            List.of(0), victim.salt(), List.of(), Bytes.EMPTY, Bytes.EMPTY))),
                ask(0, plan(), window(1), descriptors())))
        .extracting(TrusteeAnswer::refusal)
        .containsOnly(Refusal.INVALID_DESCRIPTOR);
    assertThat(ask(0, plan(), new Window(minute(0), minute(2)), descriptors()).refusal())
        .isEqualTo(Refusal.INVALID_WINDOW);
    assertThat(ask(0, descriptors()).refusal()).isNull();
  }

  @Test
  void floorFilledWithPublicRevokedOrRepeatedOwners_isRefused() {
    List<Device> devices = new ArrayList<>(enrol(3, HELD));
    devices.addAll(enrol(1, PUBLIC));
    devices.addAll(
        world.enrol(
            host,
            List.of(
                Enrolment.of("s0", "s4", "Sensor")
                    .withPolicy(PolicyText.of("policy", HELD).withBackfill()))));
    launch(TOTALS);
    collectTokens(devices);
    List<Descriptor> withoutS2 =
        descriptors().stream()
            .filter(each -> !roster().get(each.members().get(0)).stream().equals("s2"))
            .toList();
    BigInteger serial = world.catalog().stream("s2").orElseThrow().owner().serial();
    trustees
        .get(1)
        .host()
        .addRevocations(
            world.issuer().revocationList(List.of(serial), START, START.plusSeconds(3600)),
            world.now());

    assertThat(withoutS2).flatMap(Descriptor::members).hasSize(4);
    assertThat(ask(0, withoutS2).refusal()).isEqualTo(Refusal.FLOOR_TOO_LOW);
    assertThat(ask(1, descriptors()).refusal()).isEqualTo(Refusal.FLOOR_TOO_LOW);
    assertThat(ask(0, descriptors()).refusal()).isNull();
  }

  @Test
  void setThatTheServiceDidNotSign_doesNotUseUpTheWindow() {
    holdFirstWindow(4, HELD);
    SetPart real =
        sent(world.topics().trustees(), SetPart.FORMAT)
            .map(SetPart.FORMAT::decode)
            .findFirst()
            .orElseThrow();
    List<Descriptor> smaller = descriptors().subList(0, 3);
    SetPart resigned =
        SetPart.of(
                plan().id(),
                plan().route(),
                List.of(idOf(0)),
                window(0),
                smaller,
                trusteeKeys.get(1))
            .get(0);
    SetPart swapped = new SetPart(real.header(), real.signature(), 0, smaller);

    assertThat(
            trustees
                .get(0)
                .host()
                .process(
                    Stream.of(resigned, swapped).map(SetPart.FORMAT::encode).toList(), world.now()))
        .isEmpty();
    world.settle();

    assertThat(outcomes()).containsExactly("15/4");
  }

  @Test
  void setInTwoParts_isAnsweredOnceWhole_alsoAcrossARestart() {
    holdFirstWindow(4, HELD);
    List<List<Descriptor>> halves =
        List.of(descriptors().subList(0, 2), descriptors().subList(2, 4));
    List<Bytes> digests =
        halves.stream()
            .map(
                half ->
                    SetPart.of(plan().id(), "", List.of(), window(0), half, world.service().keys())
                        .get(0)
                        .header()
                        .parts()
                        .get(0))
            .toList();
    SetPart.Header header =
        new SetPart.Header(plan().id(), plan().route(), List.of(idOf(0)), window(0), digests);
    Bytes signature = world.service().keys().sign(SetPart.LABEL, header.hash());
    SetPart first = new SetPart(header, signature, 0, halves.get(0));
    SetPart second = new SetPart(header, signature, 1, halves.get(1));

    assertThat(
            trustees
                .get(0)
                .host()
                .process(Stream.of(first, first).map(SetPart.FORMAT::encode).toList(), world.now()))
        .isEmpty();
    world.restartAll();
    TrusteeAnswer answer = answerTo(List.of(second), 0);

    assertThat(answer.values().array())
        .startsWith(tokens().stream().mapToLong(token -> unmasking(0, token)).sum());
    assertThat(answerTo(List.of(first, second), 0)).isEqualTo(answer);
  }

  @Test
  void controllerSaysYesWithoutAToken_isLeftOut() {
    List<Device> devices = new ArrayList<>(enrol(3, HELD));
    ControllerNode rogue = world.addController();
    devices.addAll(enrol(rogue, 1, HELD, Map.of()));
    launch(TOTALS);
    rogue.crash();
    report(0, devices);
    PublicKeys keys = Trust.parseUnverified(roster().get(3).certificate()).keys();
    MacKey channel =
        MacKey.of(Channel.key(world.service().agreement(keys), plan().id(), keys.id()));

    world
        .logs()
        .append(
            world.topics().replies(),
            plan().route(),
            ReadyBatch.FORMAT.encodeTagged(
                new ReadyBatch(plan().id(), keys.id(), minute(0), List.of(3), null, false, 0),
                channel::hmac));
    waitOut(0);

    assertThat(outcomesOf(0)).containsExactly("7/3");
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED)).isEmpty();
  }

  @Test
  void noisyRosterWithOneOwnerUnderTwoControllers_isRefusedByTrustees() {
    holdRequests(3, HELD_NOISY, " WITH (EPSILON = 1)");
    List<RosterEntry> roster = new ArrayList<>(roster());
    roster.add(
        new RosterEntry(
            "another",
            world
                .issuer()
                .issue(
                    Role.OWNER,
                    "s0",
                    trusteeKeys.get(1).publicKeys(),
                    Instant.EPOCH,
                    START.plusSeconds(3600)),
            true));

    assertThat(askAbout(rewritten(plan(), plan().setup(), null, roster), roster).refusal())
        .isEqualTo(Refusal.ONE_STREAM_PER_OWNER);
  }

  @Test
  void forgedTokenOrAnswer_changesNothing() {
    List<Device> devices = enrol(3, HELD);
    launch(TOTALS);
    trustees.get(0).crash();
    report(0, devices);
    TrusteeAnswer other = answers().get(0);
    TrusteeAnswer forged =
        new TrusteeAnswer(
            other.plan(),
            idOf(0),
            other.windowStart(),
            other.setHash(),
            null,
            other.values(),
            Bytes.EMPTY,
            List.of());
    world
        .logs()
        .append(
            world.topics().replies(),
            plan().route(),
            TrusteeAnswer.FORMAT.encodeTagged(forged, (bytes, length) -> new byte[16]));
    world
        .logs()
        .append(
            world.topics().replies(),
            plan().route(),
            MaskedToken.FORMAT.encodeTagged(tokens().get(0), (bytes, length) -> new byte[16]));

    trustees.get(0).start();
    world.settle();

    assertThat(outcomes()).containsExactly("7/3");
    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED)).containsEntry("forged", 2L);
  }

  @Test
  void planWithoutATrustedTrustee_orWithAnUncertifiedOneOfThatName_isRefused() {
    holdRequests(3, "trustees: [t0]\n" + policy("held"), "");
    Issuer rogue = Issuer.create("issuer", Instant.EPOCH, START.plusSeconds(3600), world.random());
    Bytes impostor =
        rogue.issue(
            Role.TRUSTEE,
            "t0",
            trusteeKeys.get(1).publicKeys(),
            Instant.EPOCH,
            START.plusSeconds(3600));
    Bytes ownerNamedSo =
        world
            .issuer()
            .issue(
                Role.OWNER,
                "t0",
                trusteeKeys.get(1).publicKeys(),
                Instant.EPOCH,
                START.plusSeconds(3600));

    for (List<Bytes> panel :
        List.of(
            world.trusteeCertificates().subList(1, 3),
            List.of(impostor),
            List.of(ownerNamedSo),
            List.of(Bytes.utf8("?")))) {
      assertThat(refusals(offerToHost(withPanel(new Committee(panel, 3, List.of())))))
          .hasSize(3)
          .containsOnly(Refusal.NO_TRUSTED_TRUSTEE);
    }
    assertThat(offerToHost(withPanel(plan().setup().thirdParties().orElseThrow())))
        .hasSize(3)
        .allMatch(MaskedToken.FORMAT::matches);
  }

  @Test
  void planThatListsOneKeyTwice_isRefusedByControllersAndTrustees() {
    holdRequests(3, HELD, "");
    Bytes first = world.trusteeCertificates().get(0);
    PublicKeys keys = trusteeKeys.get(0).publicKeys();
    Bytes renewed =
        world.issuer().issue(Role.TRUSTEE, "t0", keys, Instant.EPOCH, START.plusSeconds(3600));
    Bytes copied =
        world
            .issuer()
            .issue(
                Role.TRUSTEE,
                "t1",
                new PublicKeys(trusteeKeys.get(1).publicKeys().signing(), keys.agreement()),
                Instant.EPOCH,
                START.plusSeconds(3600));

    for (List<Bytes> panel :
        List.of(Collections.nCopies(16, first), List.of(first, renewed), List.of(first, copied))) {
      Plan plan = withPanel(new Committee(panel, 3, List.of()));
      assertThat(refusals(offerToHost(plan))).hasSize(3).containsOnly(Refusal.INVALID_PLAN);
      showToTrustee(plan, roster(), world.service().keys());
      assertThat(
              ask(
                      0,
                      plan,
                      window(0),
                      List.of(
                          new Descriptor(
                              List.of(0), Bytes.EMPTY, List.of(), Bytes.EMPTY, Bytes.EMPTY)))
                  .refusal())
          .isEqualTo(Refusal.INVALID_PLAN);
    }
  }

  @Test
  void rosterThatTheServiceDidNotSign_orWithAHugeCertificate_isNotTaken() {
    holdRequests(3, HELD, "");
    Plan plan = withPanel(plan().setup().thirdParties().orElseThrow());
    TrusteeRuntime trustee = trustees.get(0).host();

    showToTrustee(plan, roster(), trusteeKeys.get(1));
    showToTrustee(
        plan,
        List.of(new RosterEntry("s0", Bytes.of(new byte[20_000]), true)),
        world.service().keys());
    assertThat(trustee.size().plans()).isEqualTo(1);

    showToTrustee(plan, roster(), world.service().keys());
    assertThat(trustee.size().plans()).isEqualTo(2);
  }

  @Test
  void setFarLargerThanItsRoster_isNotStored() {
    holdFirstWindow(3, HELD);
    List<SetPart> parts =
        SetPart.of(
            plan().id(),
            plan().route(),
            List.of(idOf(0)),
            window(0),
            Collections.nCopies(5000, descriptors().get(0)),
            world.service().keys());

    trustees.get(0).host().process(List.of(SetPart.FORMAT.encode(parts.get(0))), world.now());

    assertThat(trustees.get(0).host().size().openWindows()).isZero();
  }

  @Test
  void controllerSpoilsItsTags_costsOneWindow_andIsThenLeftOut() {
    List<Device> devices = new ArrayList<>(enrol(3, HELD));
    ControllerNode rogue = world.addController();
    devices.addAll(enrol(rogue, 1, HELD, Map.of()));
    launch(TOTALS);
    rogue.crash();
    PublicKeys keys = Trust.parseUnverified(roster().get(3).certificate()).keys();
    MacKey channel =
        MacKey.of(Channel.key(world.service().agreement(keys), plan().id(), keys.id()));
    Bytes zeros = Bytes.of(new byte[16]);

    for (int minute = 0; minute < 2; minute++) {
      report(minute, devices);
      MaskedToken token =
          new MaskedToken(
              plan().id(),
              keys.id(),
              minute(minute),
              new Descriptor(
                  List.of(3), zeros, List.of(zeros, zeros, zeros), Bytes.EMPTY, Bytes.EMPTY),
              new Nonce(1, minute),
              Words.wrap(new long[plan().outputWidth()]));
      world
          .logs()
          .append(
              world.topics().replies(),
              plan().route(),
              MaskedToken.FORMAT.encodeTagged(
                  token, (bytes, length) -> channel.gmac(token.nonce(), bytes, length)));
      world.settle();
    }

    assertThat(outcomes()).containsExactly("trustee_refused", "7/3");
  }

  @Test
  void planWithTooLittleNoise_isRefusedByControllers() {
    holdRequests(3, HELD_NOISY, " WITH (EPSILON = 1)");
    Committee weak =
        new Committee(
            plan().setup().thirdParties().orElseThrow().certificates(),
            3,
            List.of(new RowSensitivity(1, Bytes.fromHex("01"))));

    assertThat(refusals(offerToHost(withPanel(weak))))
        .hasSize(3)
        .containsOnly(Refusal.INVALID_PLAN);
  }

  @Test
  void planThatUnderstatesItsRoster_isRefusedByTrustees() {
    holdRequests(4, HELD, "");
    Plan plan =
        withPanel(
            new Committee(
                plan().setup().thirdParties().orElseThrow().certificates(), 3, List.of()));

    assertThat(askAbout(plan, roster()).refusal()).isEqualTo(Refusal.INVALID_ROSTER);
  }

  @Test
  void planThatChoosesById_isRefusedByTrustees() {
    holdFirstWindow(3, HELD);
    Plan plan = rewritten(plan(), world.bind(TOTALS + " WHERE STREAM_ID <> 's9'").filter());

    showToTrustee(plan, roster(), world.service().keys());

    assertThat(ask(0, plan, new Window(minute(0), minute(1)), descriptors()).refusal())
        .isEqualTo(Refusal.CHOSEN_BY_ID);
  }

  @Test
  void seatThatTheRosterDoesNotHave_isRefusedByTrustees() {
    holdRequests(3, HELD, "");
    List<RosterEntry> roster = new ArrayList<>(roster());
    roster.set(0, new RosterEntry("another", roster.get(0).certificate(), true));

    assertThat(askAbout(rewritten(plan(), plan().setup(), null, roster), roster).refusal())
        .isEqualTo(Refusal.INVALID_DESCRIPTOR);
  }

  @Test
  void restoredTrustee_refusesEarlierWindows_andAnswersLaterOnes(@TempDir Path folder) {
    List<Device> devices = enrol(4, HELD);
    launch(TOTALS);
    trustees.get(0).host().backUp(folder.resolve("backup"));
    report(0, devices);
    trustees.get(0).crash();
    world.loseJournal();
    Trustee.restore(folder.resolve("backup"), folder.resolve("restored"));
    TrusteeNode restored =
        world.reopenTrustee(LedgerFiles.open(folder.resolve("restored")), keyStore);
    restored.host().confirmAll(world.now());
    world.restartAll();

    List<SetPart> second =
        SetPart.of(
            plan().id(),
            plan().route(),
            List.of(idOf(0)),
            window(0),
            descriptors().subList(0, 3),
            world.service().keys());
    byte[] reply =
        restored
            .host()
            .process(List.of(SetPart.FORMAT.encode(second.get(0))), world.now())
            .get(0)
            .value()
            .toArray();
    report(1, devices);
    report(2, devices);

    assertThat(TrusteeAnswer.FORMAT.decodeTagged(reply).refusal())
        .isEqualTo(Refusal.BEFORE_RESTORE);
    assertThat(outcomes()).containsExactly("15/4", "before_restore", "15/4");
    assertThat(world.counted(ServerCounters.Event.TRUSTEE_REFUSALS))
        .containsEntry("before_restore", 1L);
  }

  @Test
  void restoredTrustee_withItsJournal_refusesOnlyWhatItHadAnswered(@TempDir Path folder) {
    List<Device> devices = enrol(4, HELD);
    launch(TOTALS);
    trustees.get(0).host().backUp(folder.resolve("backup"));
    report(0, devices);
    trustees.get(0).crash();
    Trustee.restore(folder.resolve("backup"), folder.resolve("restored"));
    TrusteeNode restored =
        world.reopenTrustee(LedgerFiles.open(folder.resolve("restored")), keyStore);
    SetPart second =
        SetPart.of(
                plan().id(),
                plan().route(),
                List.of(idOf(0)),
                window(0),
                descriptors().subList(0, 3),
                world.service().keys())
            .get(0);

    assertThat(restored.host().process(List.of(SetPart.FORMAT.encode(second)), world.now()))
        .map(reply -> TrusteeAnswer.FORMAT.decodeTagged(reply.value().toArray()).refusal())
        .containsExactly(Refusal.ALREADY_ANSWERED);
    report(1, devices);
    assertThat(outcomes()).containsExactly("15/4", "15/4");
  }

  @Test
  void setAheadOfTheTrusteesClock_waitsThroughARestart() {
    holdFirstWindow(3, HELD);
    TrusteeNode slow = trustees.get(0);
    List<byte[]> set = sent(world.topics().trustees(), SetPart.FORMAT).toList();

    assertThat(slow.host().process(set, minute(-2))).isEmpty();
    slow.crash();
    slow.start();

    slow.host().process(List.of(), minute(2));
    slow.crash();
    slow.start();

    assertThat(slow.host().outbox())
        .map(
            entry ->
                TrusteeAnswer.FORMAT
                    .decodeTagged(entry.message().value().toArray())
                    .values()
                    .length())
        .containsExactly(plan().outputWidth());
  }

  @Test
  void twoSetsThatWaitForTheTrusteesClock_onlyTheFirstIsAnswered() {
    holdFirstWindow(4, HELD);
    TrusteeRuntime slow = trustees.get(0).host();
    assertThat(slow.process(setFor(0, descriptors()), minute(-2))).isEmpty();
    assertThat(slow.process(setFor(0, descriptors().subList(0, 3)), minute(-2))).isEmpty();

    slow.process(List.of(), minute(2));

    assertThat(slow.outbox())
        .map(
            entry -> TrusteeAnswer.FORMAT.decodeTagged(entry.message().value().toArray()).refusal())
        .containsExactly(null, Refusal.ALREADY_ANSWERED);
  }

  @Test
  void setForAnotherTrustee_doesNotUseUpTheWindow() {
    holdFirstWindow(4, HELD);

    assertThat(trustees.get(0).host().process(setFor(1, descriptors().subList(0, 3)), world.now()))
        .isEmpty();
    assertThat(ask(0, descriptors()).refusal()).isNull();
  }

  @Test
  void serviceThatIsRevoked_getsNoAnswer() {
    holdFirstWindow(3, HELD);
    BigInteger serial = Trust.parseUnverified(world.serviceCertificate()).serial();

    trustees
        .get(0)
        .host()
        .addRevocations(
            world.issuer().revocationList(List.of(serial), START, START.plusSeconds(3600)),
            world.now());

    assertThat(ask(0, descriptors()).refusal()).isEqualTo(Refusal.CERTIFICATE_INVALID);
    assertThat(ask(1, descriptors()).refusal()).isNull();
  }

  @Test
  void planOrRetirementThatTheServiceDidNotSign_changesNothing() {
    holdFirstWindow(3, HELD);
    Plan other = withPanel(plan().setup().thirdParties().orElseThrow());
    Bytes encoded = Bytes.of(Plan.FORMAT.encode(other));
    PrivateKeys forger = trusteeKeys.get(1);

    tell(
        new Broadcast.SignedPlan(encoded, forger.sign(Broadcast.SignedPlan.LABEL, encoded)),
        Broadcast.RosterChunk.signed(other.id(), 0, roster(), world.service().keys()),
        new Broadcast.Retire(plan().id(), forger.sign(Broadcast.Retire.LABEL, plan().id())));

    assertThat(ask(0, other, window(0), descriptors()).refusal()).isEqualTo(Refusal.UNKNOWN_PLAN);
    assertThat(ask(0, descriptors()).refusal()).isNull();
  }

  @Test
  void ledgerOfAController_isNotOpenedAsATrustees() {
    try (Database ledger = LedgerFiles.inMemory()) {
      world.addController(ledger, keyStore).crash();

      assertThatThrownBy(() -> world.reopenTrustee(ledger, keyStore))
          .hasMessage("the ledger belongs to the role controller, not trustee");
    }
  }

  private void playFirstWindow(int owners, String policy, String properties) {
    List<Device> devices = enrol(owners, policy);
    launch(TOTALS + properties);
    report(0, devices);
  }

  private void holdFirstWindow(int owners, String policy) {
    List<Device> devices = enrol(owners, policy);
    launch(TOTALS);
    collectTokens(devices);
  }

  private void holdRequests(int owners, String policy, String properties) {
    host.crashBefore(RequestBatch.FORMAT::matches);
    playFirstWindow(owners, policy, properties);
  }

  private Plan withPanel(Committee panel) {
    return rewritten(plan(), new ProtocolSetup.Trustees(panel), null);
  }

  /**
   * Has the controllers answer a plan, and shows a trustee that plan with all their descriptors.
   */
  private TrusteeAnswer askAbout(Plan plan, List<RosterEntry> roster) {
    List<Descriptor> set =
        offerToHost(plan).stream()
            .map(reply -> MaskedToken.FORMAT.decodeTagged(reply).descriptor())
            .sorted(Comparator.comparing(each -> each.members().get(0)))
            .toList();
    showToTrustee(plan, roster, world.service().keys());
    return ask(0, plan, window(0), set);
  }

  private void showToTrustee(Plan plan, List<RosterEntry> roster, PrivateKeys rosterSigner) {
    Bytes encoded = Bytes.of(Plan.FORMAT.encode(plan));
    tell(
        new Broadcast.SignedPlan(
            encoded, world.service().keys().sign(Broadcast.SignedPlan.LABEL, encoded)),
        Broadcast.RosterChunk.signed(plan.id(), 0, roster, rosterSigner));
  }

  private void tell(Broadcast... messages) {
    trustees
        .get(0)
        .host()
        .process(Stream.of(messages).map(Broadcast.FORMAT::encode).toList(), world.now());
  }

  private List<byte[]> setFor(int trustee, List<Descriptor> set) {
    return SetPart.of(
            plan().id(),
            plan().route(),
            List.of(idOf(trustee)),
            window(0),
            set,
            world.service().keys())
        .stream()
        .map(SetPart.FORMAT::encode)
        .toList();
  }
}
