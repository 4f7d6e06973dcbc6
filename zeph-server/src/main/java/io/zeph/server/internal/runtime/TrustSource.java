package io.zeph.server.internal.runtime;

import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.TextFiles;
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

  private final @Nullable Path list;
  private Trust trust;
  private String listText = "";
  private long checkedAt = System.nanoTime();
  private boolean warned;

  public TrustSource(Trust pinned, @Nullable Path list) {
    this.trust = pinned;
    this.list = list;
    if (list != null) {
      read(list);
    }
  }

  @Override
  public synchronized Trust get() {
    if (list != null && System.nanoTime() - checkedAt >= CHECK_NANOS) {
      checkedAt = System.nanoTime();
      try {
        read(list);
        warned = false;
      } catch (InvalidInputException e) {
        if (!warned) {
          LOG.warn("Keeping the revocations read so far: {}", e.getMessage());
        }
        warned = true;
      }
    }
    return trust;
  }

  private void read(Path file) {
    String text = TextFiles.read(file);
    if (listText.isEmpty() || !text.equals(listText)) {
      try {
        trust = trust.withRevocations(Pem.decodeCrl(text));
      } catch (IllegalArgumentException e) {
        throw new InvalidInputException(file + ": " + e.getMessage());
      }
      listText = text;
    }
  }
}
