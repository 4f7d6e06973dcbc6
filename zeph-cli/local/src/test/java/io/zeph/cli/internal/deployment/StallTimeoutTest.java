package io.zeph.cli.internal.deployment;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class StallTimeoutTest {
  private final AtomicLong nanos = new AtomicLong();
  private final StallTimeout timeout = new StallTimeout("rows", nanos::get);

  @Test
  void check_workThatStopsMoving_failsOnlyThen() {
    for (int done = 0; done < 5; done++) {
      timeout.check(done);
      nanos.addAndGet(StallTimeout.LIMIT.toNanos());
      timeout.check(done);
    }
    nanos.incrementAndGet();
    assertThatThrownBy(() -> timeout.check(4))
        .hasMessageContaining("without progress while waiting for rows");
  }
}
