package io.zeph.tests.history;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.crypto.internal.proof.Program;
import io.zeph.reader.HistoryQuery;
import io.zeph.shared.InvalidInputException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ProvedHistoryTest extends Archive {
  @Override
  String schema() {
    return SCHEMA.replace("maxEventsPerTick: 4", "maxEventsPerTick: 1")
        + """
        functions: [{name: used, reads: [steps], source: "output used = sum(steps)"}]
        streamPolicyOptions: [{name: billing, option: proved, function: used, window: [1m]}]
        """;
  }

  @BeforeAll
  static void needsRust() {
    assumeTrue(Program.isAvailable());
  }

  @Test
  void provedCall_isRefused() {
    upload(0, 60);
    HistoryQuery query =
        HistoryQuery.parse(
            "SELECT used(steps) FROM Watch WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY STREAM_ID");

    assertThatThrownBy(() -> query.over(List.of(own()), at(0), at(60)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("history cannot run a proved function");
  }
}
