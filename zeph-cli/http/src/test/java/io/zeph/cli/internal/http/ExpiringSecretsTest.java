package io.zeph.cli.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExpiringSecretsTest {
  private static final Duration LIFE = Duration.ofHours(1);

  private Instant now = Instant.EPOCH;
  private final ExpiringSecrets leases =
      new ExpiringSecrets("", LIFE, () -> now, new SecureRandom());

  @Test
  void find_atTheEndOfItsLife_isEmpty() {
    String secret = leases.grant("token");

    now = now.plus(LIFE).minusMillis(1);
    assertThat(leases.find(secret)).contains("token");
    now = now.plusMillis(1);
    assertThat(leases.find(secret)).isEmpty();
    assertThat(leases.end(secret)).isEmpty();
  }

  @Test
  void grant_pastTheLimit_endsOnlyThatTokensOldest() {
    String another = leases.grant("another");
    String oldest = leases.grant("busy");
    List<String> later =
        Stream.generate(() -> leases.grant("busy")).limit(ExpiringSecrets.MAX_PER_TOKEN).toList();

    assertThat(leases.find(oldest)).isEmpty();
    assertThat(later).allMatch(secret -> leases.find(secret).isPresent());
    assertThat(leases.find(another)).contains("another");
  }
}
