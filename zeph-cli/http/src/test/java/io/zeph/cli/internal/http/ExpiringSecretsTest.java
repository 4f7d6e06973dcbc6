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
  private final ExpiringSecrets secrets =
      new ExpiringSecrets("", LIFE, () -> now, new SecureRandom());

  @Test
  void find_atTheEndOfItsLife_isEmpty() {
    String secret = secrets.grant("token");

    now = now.plus(LIFE).minusMillis(1);
    assertThat(secrets.find(secret)).contains("token");
    now = now.plusMillis(1);
    assertThat(secrets.find(secret)).isEmpty();
    assertThat(secrets.end(secret)).isEmpty();
  }

  @Test
  void grant_pastTheLimit_endsOnlyThatTokensOldest() {
    String another = secrets.grant("another");
    String oldest = secrets.grant("busy");
    List<String> later =
        Stream.generate(() -> secrets.grant("busy")).limit(ExpiringSecrets.MAX_PER_TOKEN).toList();

    assertThat(secrets.find(oldest)).isEmpty();
    assertThat(later).allMatch(secret -> secrets.find(secret).isPresent());
    assertThat(secrets.find(another)).contains("another");
  }
}
