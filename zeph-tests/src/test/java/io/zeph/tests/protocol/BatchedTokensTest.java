package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.mask.TrusteeKey;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.TrusteeNode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** With trustees, one descriptor covers a batch of a party's streams. */
class BatchedTokensTest extends TrusteeFleet {
  private List<Device> devices;

  @BeforeEach
  void shareOneParty() {
    world.setParties(1);
    host = world.addController();
    devices = enrol(6, HELD);
  }

  @Test
  void ownerWhoWithdrawsAfterItsBatchWasSent_isLeftOutAlone() {
    launch(TOTALS);
    reportTogether(devices.subList(0, 5));
    assertThat(descriptors()).singleElement().matches(batch -> batch.members().size() == 5);

    devices.get(1).setPolicy(PRIVATE);
    settle(0);

    assertThat(outcomes()).containsExactly("29/4");
  }

  @Test
  void dormantWindow_takesACopyWithOnlyTheStreamsThatStillAgree() {
    launch(TOTALS);
    reportTogether(devices.subList(0, 2));
    settle(0);
    devices.get(0).setPolicy(PRIVATE);
    world.settle();
    world.restartAll();

    devices.subList(2, 6).forEach(device -> fill(device, 0));
    devices.forEach(Device::upload);
    settle(1);

    assertThat(outcomesOf(0)).containsExactly("records_missing", "62/5");
    assertThat(tokens())
        .filteredOn(token -> token.descriptor().members().get(0) == 0)
        .map(token -> token.descriptor().positions().boxed().toList())
        .containsExactly(List.of(0, 1), List.of(1), List.of(1));
  }

  @Test
  void trustee_refusesOverlaps_alteredBatches_andOmissionsBelowTheFloor() {
    launch(TOTALS);
    trustees.forEach(trustee -> trustee.crashBefore(SetPart.FORMAT::matches));
    reportTogether(devices);
    trustees.forEach(TrusteeNode::start);
    Descriptor batch = descriptors().get(0);
    Descriptor shorter =
        new Descriptor(
            batch.members().subList(0, 5), batch.salt(), batch.tags(), Bytes.EMPTY, Bytes.EMPTY);

    assertThat(ask(0, List.of(batch.only(bits(0b111)), batch.only(bits(0b1100)))).refusal())
        .isEqualTo(Refusal.INVALID_DESCRIPTOR);
    assertThat(ask(0, List.of(shorter)).refusal()).isEqualTo(Refusal.INVALID_DESCRIPTOR);
    assertThat(ask(0, List.of(batch.only(bits(0b11)))).refusal()).isEqualTo(Refusal.FLOOR_TOO_LOW);
    assertThat(ask(0, List.of(batch.only(bits(0b111)))).refusal()).isNull();
    assertThat(ask(0, List.of(batch)).refusal()).isEqualTo(Refusal.ALREADY_ANSWERED);
  }

  @Test
  void trustee_refusesABatchThatClaimsAnotherPartysStreams() {
    launch(TOTALS);
    world.settle();
    PrivateKeys accomplice = PrivateKeys.generate(world.random());
    List<RosterEntry> roster = new ArrayList<>(roster());
    roster.set(
        0,
        new RosterEntry(
            "s0",
            world
                .issuer()
                .issue(
                    Role.OWNER,
                    "accomplice",
                    accomplice.publicKeys(),
                    START,
                    START.plusSeconds(3600)),
            true));
    Plan plan = rewritten(plan(), plan().setup(), null, roster);
    Bytes encoded = Bytes.of(Plan.FORMAT.encode(plan));
    PrivateKeys service = world.service().keys();
    trustees
        .get(0)
        .host()
        .process(
            Stream.of(
                    new Broadcast.SignedPlan(
                        encoded, service.sign(Broadcast.SignedPlan.LABEL, encoded)),
                    Broadcast.RosterChunk.signed(plan.id(), 0, roster, service))
                .map(Broadcast.FORMAT::encode)
                .toList(),
            world.now());
    Descriptor claim =
        new Descriptor(
            List.of(0, 1, 2),
            Bytes.of(new byte[Descriptor.SALT_LENGTH]),
            List.of(),
            Bytes.EMPTY,
            Bytes.EMPTY);
    Bytes hash =
        claim.hash(
            plan.id(),
            window(0),
            member -> {
              Identity owner = Trust.parseUnverified(roster.get(member).certificate());
              return roster.get(member).leaf(owner.name(), owner.keys().id());
            });
    List<Bytes> tags =
        trusteeKeys.stream()
            .map(PrivateKeys::publicKeys)
            .map(
                trustee ->
                    new TrusteeKey(
                            accomplice.agree(trustee), plan.id(), accomplice.publicKeys(), trustee)
                        .tag(hash))
            .toList();

    assertThat(ask(0, plan, window(0), List.of(claim.with(tags))).refusal())
        .isEqualTo(Refusal.INVALID_DESCRIPTOR);
  }

  /** The host reads all requests in one batch. */
  private void reportTogether(List<Device> some) {
    world.runUntil(minute(1));
    host.crash();
    report(0, some);
    host.start();
    world.settle();
  }

  private static BitSet bits(long word) {
    return BitSet.valueOf(new long[] {word});
  }
}
