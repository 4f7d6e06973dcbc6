package io.zeph.cli.internal.deployment;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class StallTimeoutTest {
  private final AtomicLong nanos = new AtomicLong();
  private final StallTimeout patience = new StallTimeout("rows", nanos::get);

  @Test
  void check_workThatStopsMoving_failsOnlyThen() {
    for (int done = 0; done < 5; done++) {
      patience.check(done);
      nanos.addAndGet(StallTimeout.LIMIT.toNanos());
      patience.check(done);
    }
    nanos.incrementAndGet();
    assertThatThrownBy(() -> patience.check(4))
        .hasMessageContaining("without progress while waiting for rows");
  }
}
