package io.zeph.server.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CommitPaceTest {
  private final CommitPace pace = new CommitPace();

  @Test
  void delay_fewCommitsOfLate_isNone() {
    useUpFreeCommits();
    pace.onCommit(4000);
    pace.onRecord(3990, 4040);
    assertThat(pace.delay(4040)).isZero();
  }

  @Test
  void delay_recordWaitedForTheCommit_leavesTimeForWork() {
    useUpFreeCommits();
    pace.onCommit(1000);
    pace.onRecord(990, 1040);
    assertThat(pace.delay(1040)).isEqualTo(120);
    assertThat(pace.delay(1160)).isZero();
  }

  @Test
  void delay_recordCameAfterTheCommit_isNone() {
    useUpFreeCommits();
    pace.onCommit(1000);
    pace.onRecord(1030, 1040);
    assertThat(pace.delay(1040)).isZero();
  }

  @Test
  void delay_afterTheFreeCommits_spacesTheNext() {
    useUpFreeCommits();
    assertThat(pace.delay(900)).isZero();

    pace.onCommit(1000);

    assertThat(pace.delay(1005)).isEqualTo(10);
  }

  private void useUpFreeCommits() {
    for (int i = 0; i < CommitPace.FREE_COMMITS; i++) {
      pace.onCommit(900);
    }
  }
}
