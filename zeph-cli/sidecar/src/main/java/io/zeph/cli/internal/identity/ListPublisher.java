package io.zeph.cli.internal.identity;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.shared.ZephException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a fresh revocation list ready. One thread refreshes it, and any may read it. */
final class ListPublisher {
  /** So the service can be away for most of a list's life before anybody stops. */
  private static final int LISTS_PER_LIFE = 7;

  private record Published(IssuerApi.CurrentList list, Instant at, int revoked) {}

  private final IssuerFolder issuer;
  private final Duration life;
  private final Clock clock;
  private volatile Published published;
  private volatile @Nullable String failure;

  ListPublisher(IssuerFolder issuer, Duration life, Clock clock) {
    this.issuer = issuer;
    this.life = life;
    this.clock = clock;
    this.published = sign();
  }

  IssuerApi.CurrentList current() {
    return published.list();
  }

  /** Why the last refresh failed, if it did. */
  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Signs a new list if this one is old, or if a command has revoked somebody since. */
  void refresh() {
    try {
      Published last = published;
      Duration age = Duration.between(last.at(), clock.instant()).abs();
      if (age.compareTo(life.dividedBy(LISTS_PER_LIFE)) >= 0
          || issuer.revokedCount() != last.revoked()) {
        published = sign();
      }
      failure = null;
    } catch (ZephException e) {
      failure = "cannot publish a revocation list: " + e.getMessage();
    }
  }

  private Published sign() {
    return issuer.together(
        () -> {
          String pem = issuer.publishRevocations(life);
          String id = Hashes.sha256("zeph/v1/published-list", Bytes.utf8(pem).toArray()).hex();
          return new Published(
              new IssuerApi.CurrentList(id, pem), clock.instant(), issuer.revokedCount());
        });
  }
}
