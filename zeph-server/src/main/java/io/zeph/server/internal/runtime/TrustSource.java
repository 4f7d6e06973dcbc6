package io.zeph.server.internal.runtime;

import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.internal.revocation.RevocationFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pinned issuer, with a revocation list that is read again whenever its file changes. */
public final class TrustSource implements Supplier<Trust> {
  private static final Logger LOG = LoggerFactory.getLogger(TrustSource.class);
  private static final long CHECK_NANOS = Duration.ofSeconds(1).toNanos();

  private final @Nullable RevocationFile file;
  private volatile Trust trust;
  private volatile long checkedAt = System.nanoTime();

  public TrustSource(Trust pinned, @Nullable Path list) {
    this.trust = pinned;
    this.file = list == null ? null : new RevocationFile(list);
    if (file != null) {
      file.apply(this::add);
    }
  }

  @Override
  public Trust get() {
    if (file != null && System.nanoTime() - checkedAt >= CHECK_NANOS) {
      refresh(file);
    }
    return trust;
  }

  private synchronized void refresh(RevocationFile changed) {
    checkedAt = System.nanoTime();
    changed.refresh(this::add).ifPresent(LOG::warn);
  }

  private synchronized void add(String pem) {
    trust = trust.withRevocations(pem);
  }
}
