package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.Retention;
import io.zeph.controller.internal.Registry;
import io.zeph.crypto.internal.Bytes;
import io.zeph.reader.Missing;
import io.zeph.shared.internal.history.GrantRef;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.tests.world.Logs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Kafka delivers an owner's orders twice, or in another order than they were given in. */
class StorageCommandsTest extends Archive {
  @Test
  void deletionAndGrant_thatALaterOrderOvertook_areCarriedOutOnce() {
    upload(0, 120);
    List<byte[]> commands =
        withheld(
            registry -> {
              registry.retention().delete(STREAM, at(0), at(10));
              registry.grants().grant(request("week", 0, 120L, MINUTE), false);
              registry.grants().release(OWNER, "week", world.now());
            });
    Collections.reverse(commands);

    deliver(commands);
    assertThat(rejected("replayed")).as("the grant's first, narrower version").isEqualTo(1);
    deliver(commands);

    assertThat(rejected("replayed")).isEqualTo(1 + commands.size());
    assertThat(level(0, 120).missing()).containsExactly(missing(0, 10, Missing.Reason.DELETED));
    assertThat(sums(granted(), 60, 120, MINUTE)).containsExactly(expected(60, 120));
  }

  @Test
  void grantOrRule_doesNotUndoTheLaterOrderThatOvertookIt() {
    upload(0, 120);
    List<byte[]> commands =
        withheld(
            registry -> {
              registry.grants().grant(request("week", 0, 120L, null), false);
              registry.grants().end(OWNER, "week");
              registry.retention().setRule(STREAM, new Retention(null, null, MINUTE));
              registry.retention().setRule(STREAM, Retention.FOR_EVER);
            });
    Collections.reverse(commands);

    deliver(commands);

    assertThat(doctor.library().grants()).isEmpty();
    assertThat(level(0, 120).isComplete()).isTrue();
  }

  @Test
  void afterManyLaterOrders_aRevocationStillCounts_andAGrantNoLonger() {
    upload(0, 120);
    grant(request("week", 0, 120L, null));
    List<byte[]> revocation = withheld(registry -> registry.grants().end(OWNER, "week"));
    List<byte[]> grants =
        world.logs().of(world.topics().records()).stream()
            .map(Logs.Message::value)
            .filter(SignedCommand.FORMAT::matches)
            .toList();
    control(
        registry ->
            IntStream.range(0, 100)
                .forEach(i -> registry.retention().rollUp(STREAM, at(0), at(60), MINUTE)));

    deliver(revocation);
    deliver(grants);

    assertThat(doctor.library().grants()).isEmpty();
  }

  @Test
  void grant_withOtherKeysThanItsOwnerSigned_doesNotDisplaceTheRealOne() {
    upload(0, 10);
    List<byte[]> commands =
        withheld(registry -> registry.grants().grant(request("week", 0, 10L, null), false));

    deliver(
        List.of(
            SignedCommand.FORMAT.encode(
                SignedCommand.FORMAT.decode(commands.get(0)).withoutKeys())));
    deliver(commands);

    assertThat(rejected("forged")).isEqualTo(1);
    assertThat(doctor.library().grants()).hasSize(1);
  }

  @Test
  void order_forAnotherDeployment_doesNothing() {
    Stranger eve = new Stranger(world);
    eve.announce(annotation());

    eve.send(eve.signAgain(eve.grant(doctor, 1), "elsewhere", Stranger.STREAM));

    assertThat(strangersGrants()).isEmpty();
    eve.send(eve.grant(doctor, 1));
    assertThat(strangersGrants()).hasSize(1);
  }

  @Test
  void grant_thatARestoredLedgerHasDisowned_staysOutWhenItComesLate() {
    Stranger eve = new Stranger(world);
    eve.announce(annotation());

    eve.send(eve.sign(new StorageCommand.RevokeOthers(List.of()), 2, Bytes.EMPTY));
    eve.send(eve.grant(doctor, 1));

    assertThat(strangersGrants()).isEmpty();
  }

  @Test
  void restoredLedger_repeatsARevocationThatWasLost() {
    upload(0, 10);
    grant(request("week", 0, 10L, null));
    withheld(registry -> registry.grants().end(OWNER, "week"));

    control(registry -> registry.grants().afterRestore());

    assertThat(doctor.library().grants()).isEmpty();
  }

  private List<GrantRef> strangersGrants() {
    return ((ReaderAnswer.GrantList)
            doctor.ask(Stranger.STREAM, Bytes.EMPTY, null, new ReaderRequest.GrantList(null)))
        .grantRefs();
  }

  private List<byte[]> withheld(Consumer<Registry> change) {
    host.host().apply(world.now(), change);
    List<byte[]> commands = new ArrayList<>();
    host.host().outbox().forEach(entry -> commands.add(entry.message().value().toArray()));
    host.host().delivered(host.host().newestInOutbox());
    return commands;
  }

  private void deliver(List<byte[]> commands) {
    commands.forEach(command -> world.logs().append(world.topics().records(), STREAM, command));
    world.settle();
  }
}
