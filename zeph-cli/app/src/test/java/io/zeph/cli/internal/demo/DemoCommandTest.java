package io.zeph.cli.internal.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.daemon.Ran;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class DemoCommandTest {
  @Test
  @Timeout(180)
  void demo_embeddedBroker_showsEachPartysView() {
    assertThat(Ran.zeph("demo").succeeded())
        .containsSubsequence(
            "All readings are generated",
            "What the server sees",
            "What analysts get: noisy totals",
            "0.25 to 0.5",
            "What analysts get: exact totals",
            "released",
            "population_below_minimum",
            "only 16 homes were online",
            "All 7 released totals equal the plain sums",
            "These homes trust the server not to regroup them",
            "Refused: no owner's policy allows this query");
  }
}
