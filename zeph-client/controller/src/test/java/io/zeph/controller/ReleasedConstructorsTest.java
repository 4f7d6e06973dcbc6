package io.zeph.controller;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Programs written for 0.1.0 make these records themselves, as in their own tests. */
class ReleasedConstructorsTest {
  private static final Instant FROM = Instant.EPOCH;
  private static final Duration HOUR = Duration.ofHours(1);

  @Test
  void grantInfo_withoutSpans() {
    List<String> use = List.of("use");
    GrantInfo.State state = GrantInfo.State.RUNNING;

    assertThat(new GrantInfo("care", "meter", "key", use, FROM, null, HOUR, false, FROM, state))
        .isEqualTo(
            new GrantInfo(
                "care", "meter", "key", use, FROM, null, HOUR, false, FROM, state, List.of(),
                List.of(), null, null));
  }

  @Test
  void policyInfo_withoutEarlierChoices() {
    List<String> trustees = List.of("notary");

    assertThat(
            new PolicyInfo("yaml", FROM, true, "analytics", null, null, List.of(), trustees, "key"))
        .isEqualTo(
            new PolicyInfo(
                "yaml",
                FROM,
                true,
                "analytics",
                null,
                null,
                List.of(),
                trustees,
                "key",
                List.of()));
  }
}
