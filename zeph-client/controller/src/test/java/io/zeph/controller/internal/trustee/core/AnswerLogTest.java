package io.zeph.controller.internal.trustee.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.internal.ContextFixture;
import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.journal.Recovery;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AnswerLogTest extends ContextFixture {
  private static final Bytes PLAN = Bytes.utf8("plan");

  private final AnswerLog answerLog = new AnswerLog(context, Recovery.CURRENT);

  @Test
  void windows_thatFollowEachOtherShareARow_andThoseBetweenStayOpen() {
    IntStream.of(1, 2, 4).forEach(minute -> answerLog.record(PLAN, minutes(minute, minute + 1)));

    assertThat(IntStream.range(0, 6).filter(at -> answerLog.hasAnswered(PLAN, minutes(at, at + 1))))
        .containsExactly(1, 2, 4);
    assertThat(answerLog.hasAnswered(Bytes.utf8("other"), minutes(1, 2))).isFalse();
    assertThat(rows("answered")).isEqualTo(2);
  }

  @Test
  void restart_keepsTheKeys_andClosesNoTime() {
    AnswerLog again = new AnswerLog(context, Recovery.CURRENT);

    assertThat(again.keys().publicKeys()).isEqualTo(answerLog.keys().publicKeys());
    assertThat(again.suspension()).isEmpty();
    assertThat(again.mayHaveForgotten(minutes(0, 1))).isFalse();
  }

  @Test
  void loss_suspendsUntilItIsConfirmed_andClosesThePastForGood() {
    var unused = new AnswerLog(context, new Recovery(true, "no journal"));
    AnswerLog suspended = new AnswerLog(context, Recovery.CURRENT);

    assertThat(suspended.suspension()).hasValue("no journal");
    assertThat(suspended.mayHaveForgotten(minutes(1, 2))).isTrue();

    suspended.confirm();

    for (AnswerLog confirmed : List.of(suspended, new AnswerLog(context, Recovery.CURRENT))) {
      assertThat(confirmed.mayHaveForgotten(minutes(0, 1))).isTrue();
      assertThat(confirmed.mayHaveForgotten(minutes(1, 2))).isFalse();
    }
  }

  @Test
  void window_thatFillsAGap_joinsBothNeighbours() {
    IntStream.of(4, 3, 1, 2, 6)
        .forEach(minute -> answerLog.record(PLAN, minutes(minute, minute + 1)));

    assertThat(IntStream.range(0, 8).filter(at -> answerLog.hasAnswered(PLAN, minutes(at, at + 1))))
        .containsExactly(1, 2, 3, 4, 6);
    assertThat(rows("answered")).isEqualTo(2);
  }
}
