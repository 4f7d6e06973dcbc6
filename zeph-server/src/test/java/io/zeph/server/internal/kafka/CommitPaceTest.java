package io.zeph.server.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CommitPaceTest {
  private final CommitPace pace = new CommitPace();

  @Test
  void delay_recordWaitedForTheCommit_leavesTimeForWork() {
    pace.onCommit(1000);
    pace.onRecord(990, 1040);
    assertThat(pace.delay(1040)).isEqualTo(120);
    assertThat(pace.delay(1160)).isZero();
  }

  @Test
  void delay_recordCameAfterTheCommit_isNone() {
    pace.onCommit(1000);
    pace.onRecord(1030, 1040);
    assertThat(pace.delay(1040)).isZero();
  }
}
