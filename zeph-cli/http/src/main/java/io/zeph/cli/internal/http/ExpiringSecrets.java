package io.zeph.cli.internal.http;

import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Session cookies and sign-in codes: random secrets that stand for an API token until they expire.
 * Only their hashes are kept, in memory. The limit for each token keeps one caller from filling the
 * heap or evicting the sessions of another.
 */
final class ExpiringSecrets {
  static final int MAX_PER_TOKEN = 32;

  private record Issued(String tokenHash, Instant expires) {}

  private final String prefix;
  private final Duration life;
  private final InstantSource clock;
  private final SecureRandom random;

  /** Oldest first. */
  private final Map<String, Issued> byHash = new LinkedHashMap<>();

  ExpiringSecrets(String prefix, Duration life, InstantSource clock, SecureRandom random) {
    this.prefix = prefix;
    this.life = life;
    this.clock = clock;
    this.random = random;
  }

  synchronized String grant(String tokenHash) {
    byHash.values().removeIf(this::hasExpired);
    List<String> held =
        byHash.entrySet().stream()
            .filter(entry -> entry.getValue().tokenHash().equals(tokenHash))
            .map(Map.Entry::getKey)
            .toList();
    if (held.size() >= MAX_PER_TOKEN) {
      byHash.remove(held.get(0));
    }
    String secret = Secrets.create(prefix, random);
    byHash.put(Secrets.hash(secret), new Issued(tokenHash, clock.instant().plus(life)));
    return secret;
  }

  /** The hash of the token that a secret stands for. */
  synchronized Optional<String> find(String secret) {
    return tokenHashOf(byHash.get(Secrets.hash(secret)));
  }

  /** As {@link #find}, and forgets the secret. */
  synchronized Optional<String> end(String secret) {
    return tokenHashOf(byHash.remove(Secrets.hash(secret)));
  }

  private Optional<String> tokenHashOf(@Nullable Issued issued) {
    return issued == null || hasExpired(issued)
        ? Optional.empty()
        : Optional.of(issued.tokenHash());
  }

  private boolean hasExpired(Issued issued) {
    return !clock.instant().isBefore(issued.expires());
  }
}
