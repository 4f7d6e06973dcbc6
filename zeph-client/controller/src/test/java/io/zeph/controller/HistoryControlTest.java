package io.zeph.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.zeph.controller.internal.Deployment;
import io.zeph.controller.internal.ShellFixture;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.party.internal.kafka.KafkaShell;
import io.zeph.shared.internal.history.ReaderText;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class HistoryControlTest extends ShellFixture {
  @Test
  void stop_holdsThoughTheBrokersAreDown() {
    try (Deployment zeph = new Deployment(folder);
        KafkaShell shell = start(zeph)) {
      enrolAnn(zeph);
      String key = ReaderText.formatKey(PrivateKeys.generate(zeph.random).publicKeys());
      at(0, zeph, shell)
          .grant(
              new GrantRequest(
                  "ann",
                  "care",
                  key,
                  List.of("meter"),
                  List.of("use"),
                  Deployment.at(0),
                  null,
                  null,
                  false),
              false);
      producer.sendException = new KafkaException("down");
      HistoryControl later = at(Deployment.HOUR, zeph, shell);

      assertThatThrownBy(() -> later.stop("ann", "care"))
          .hasMessageContaining("stored and in force");

      assertThat(later.grants("ann"))
          .extracting(GrantInfo::state, GrantInfo::until)
          .containsExactly(tuple(GrantInfo.State.STOPPED, Deployment.at(Deployment.HOUR)));
    }
  }

  private static HistoryControl at(long millis, Deployment zeph, KafkaShell shell) {
    return new HistoryControl(
        () -> zeph.host, () -> shell, Clock.fixed(Deployment.at(millis), ZoneOffset.UTC));
  }
}
