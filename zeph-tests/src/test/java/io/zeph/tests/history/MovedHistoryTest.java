package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.Retention;
import io.zeph.crypto.internal.Bytes;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.OwnerMove;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An owner's history and grants after it has changed its controller. */
class MovedHistoryTest extends Archive {
  private final ControllerNode next = world.addController();
  private final OwnerMove move = new OwnerMove(world, OWNER, next);

  @Test
  void runningGrant_goesOnAcrossTheBorder_andOutlastsTheOldCertificate() {
    upload(0, 120);
    grant(request("care", 0, null, MINUTE));
    Bytes oldCertificate = world.revocationOf(STREAM);

    Device moved = move.importAt(move.exportFrom(host), at(180).toEpochMilli());
    world.revoke(oldCertificate);
    assertThat(sums(granted(), 0, 120, MINUTE)).containsExactly(expected(0, 60), expected(60, 120));
    upload(120, 180);
    record(moved, 180, 240).upload();
    next.host().process(List.of(), world.now());

    assertThat(sums(granted(), 120, 240, MINUTE))
        .containsExactly(expected(120, 180), expected(180, 240));
  }

  @Test
  void endedGrant_staysEnded_andPassesAndRetentionAreStillKnown() {
    upload(0, 60);
    grant(request("care", 0, null, MINUTE));
    Retention rule = new Retention(null, null, Duration.ofDays(9));
    control(
        registry -> {
          registry.grants().end(OWNER, "care");
          registry.retention().setRule(STREAM, rule);
        });
    pass(STREAM, owner);
    List<Object> before = known(host);

    move.importAt(move.exportFrom(host), at(180).toEpochMilli());

    assertThat(known(next)).hasSize(3).contains(rule).isEqualTo(before);
    assertThat(doctor.library().grants()).isEmpty();
    String pass =
        next.host()
            .change(world.now(), registry -> registry.grants().pass(STREAM, owner.publicKey()));
    assertThat(sums(owner.library().openWithPass(pass), 0, 60, MINUTE))
        .containsExactly(expected(0, 60));
  }

  private List<Object> known(ControllerNode node) {
    return node.host()
        .change(
            world.now(),
            registry ->
                List.of(
                    registry.grants().list(OWNER),
                    registry.grants().passes(STREAM),
                    registry.retention().rule(STREAM)));
  }
}
