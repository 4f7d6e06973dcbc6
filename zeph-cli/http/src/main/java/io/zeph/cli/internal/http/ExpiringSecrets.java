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
 * Random secrets that stand for a token for a while. They are kept in memory, as hashes, and a
 * token has only so many, so that its holder can neither fill the heap nor push out another's.
 */
final class ExpiringSecrets {
  static final int MAX_PER_TOKEN = 32;

  private record Lease(String tokenHash, Instant expires) {}

  private final String prefix;
  private final Duration life;
  private final InstantSource clock;
  private final SecureRandom random;

  /** Oldest first. */
  private final Map<String, Lease> leases = new LinkedHashMap<>();

  ExpiringSecrets(String prefix, Duration life, InstantSource clock, SecureRandom random) {
    this.prefix = prefix;
    this.life = life;
    this.clock = clock;
    this.random = random;
  }

  synchronized String grant(String tokenHash) {
    leases.values().removeIf(this::hasExpired);
    List<String> held =
        leases.entrySet().stream()
            .filter(entry -> entry.getValue().tokenHash().equals(tokenHash))
            .map(Map.Entry::getKey)
            .toList();
    if (held.size() >= MAX_PER_TOKEN) {
      leases.remove(held.get(0));
    }
    String secret = Secrets.create(prefix, random);
    leases.put(Secrets.hash(secret), new Lease(tokenHash, clock.instant().plus(life)));
    return secret;
  }

  /** The hash of the token that a secret stands for. */
  synchronized Optional<String> find(String secret) {
    return tokenHashOf(leases.get(Secrets.hash(secret)));
  }

  /** As {@link #find}, for the last time. */
  synchronized Optional<String> end(String secret) {
    return tokenHashOf(leases.remove(Secrets.hash(secret)));
  }

  private Optional<String> tokenHashOf(@Nullable Lease lease) {
    return lease == null || hasExpired(lease) ? Optional.empty() : Optional.of(lease.tokenHash());
  }

  private boolean hasExpired(Lease lease) {
    return !clock.instant().isBefore(lease.expires());
  }
}
