package io.zeph.controller.internal.protocol.proved;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.proof.Program;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProofScheduleTest {
  private static final Program.Costs COSTS = new Program.Costs(90, 10, 1, 0, 0);

  @Test
  void queue_isPacedByThePredictedCost() {
    ProofSchedule schedule = new ProofSchedule(2);

    assertThat(Stream.generate(() -> schedule.next(COSTS, 1000).at()).limit(3))
        .containsExactly(1650L, 1850L, 2050L);
  }

  @Test
  void eachMiss_doublesTheWait() {
    ProofSchedule.Slot first = new ProofSchedule(1).next(COSTS, 0);

    assertThat(
            Stream.iterate(first, ProofSchedule.Slot::afterMiss)
                .limit(4)
                .map(ProofSchedule.Slot::at))
        .containsExactly(650L, 1300L, 2600L, 5200L);
  }
}
