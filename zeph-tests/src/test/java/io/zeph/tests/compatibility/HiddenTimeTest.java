package io.zeph.tests.compatibility;

import static io.zeph.tests.compatibility.Story.minute;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.PolicyText;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.tests.world.ControllerNode;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Time in which a stream hid others before an upgrade stays hidden after it. */
class HiddenTimeTest extends OnFixtures {
  /** One attribute for each protocol: pairwise, trustees and two-server. */
  @ParameterizedTest
  @CsvSource({"level, interval_spent", "pulse, interval_spent", "tilt, reported_by_device"})
  void streamThatGoesPublic_doesNotOpenIt(String attribute, String refusal) throws IOException {
    ControllerNode controller = resume(fixtures.lastSnapshot());
    world.runUntil(minute(2) + 20_000);
    PolicyText open = PolicyText.of("policy", "privacyPolicy: {%s: open}".formatted(attribute));
    controller.host().apply(world.now(), registry -> registry.setPolicy("s0", open.withBackfill()));
    world.settle();

    Story.requestLaunch(
        world,
        "alone",
        "SUM(%s) AS total%s%s GROUP BY STREAM_ID"
            .formatted(attribute, Story.MINUTES, Story.FIRST_TWO));
    world.runUntil(minute(3) - 1);

    assertThat(world.rows("alone")).hasSize(2).noneMatch(row -> row.has("total"));
    assertThat(world.counted(ServerCounters.Event.STREAMS_EXCLUDED)).containsEntry(refusal, 2L);
  }
}
