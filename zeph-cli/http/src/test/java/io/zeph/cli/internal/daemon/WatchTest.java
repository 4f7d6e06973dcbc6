package io.zeph.cli.internal.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zeph.shared.Expiry;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class WatchTest {
  private static final Optional<String> NONE = Optional.empty();

  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();

  @Test
  void health_isLoggedOnceForEachChange() {
    HealthWatch health = new HealthWatch(meters);
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    PrintStream stderr = System.err;
    System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
    try {
      for (String reason : List.of("no broker", "no broker", "no topic")) {
        health.report(Optional.of(reason), NONE);
      }
      assertThat(meters.get("zeph.ready").gauge().value()).isZero();
      health.report(NONE, Optional.of("suspended"));
      health.report(NONE, NONE);
      health.report(NONE, NONE);
    } finally {
      System.setErr(stderr);
    }

    assertThat(meters.get("zeph.ready").gauge().value()).isOne();
    assertThat(
            log.toString(StandardCharsets.UTF_8)
                .lines()
                .filter(line -> line.contains("HealthWatch")))
        .map(line -> line.substring(line.indexOf(' ') + 1))
        .containsExactly(
            "WARN HealthWatch - Not ready: no broker",
            "WARN HealthWatch - Not ready: no topic",
            "WARN HealthWatch - Ready, with a warning: suspended",
            "INFO HealthWatch - Ready");
  }

  @Test
  void expiry_followsARenewal_andGoesWithItsSubject() {
    Instant now = Instant.parse("2030-01-01T00:00:00Z");
    ExpiryGauges gauges = new ExpiryGauges(meters, Clock.fixed(now, ZoneOffset.UTC));
    gauges.publish(
        List.of(new Expiry("list", "", now.minusSeconds(5)), new Expiry("policy", "", now)));
    assertThat(meters.get("zeph.expiry.seconds").tag("kind", "list").gauge().value()).isEqualTo(-5);

    gauges.publish(List.of(new Expiry("list", "", now.plusSeconds(60))));

    assertThat(meters.get("zeph.expiry.seconds").gauges())
        .map(gauge -> gauge.value())
        .containsExactly(60.0);
  }
}
