package io.zeph.cli.internal.identity;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pinned issuer, and its revocation list as that file changes. */
public final class TrustFiles implements Supplier<Trust> {
  private static final Logger LOG = LoggerFactory.getLogger(TrustFiles.class);

  private final @Nullable Path revocations;
  private volatile Trust trust;
  private String applied = "";
  private volatile @Nullable String fault;

  public TrustFiles(Path issuer, @Nullable Path revocations) {
    this.revocations = revocations;
    this.trust = SmallFiles.parse(issuer, pem -> Trust.of(Pem.decodeCertificate(pem)));
    apply();
  }

  @Override
  public Trust get() {
    return trust;
  }

  /** Reads the list again. A bad one undoes nothing, and shows in {@link #obstacle}. */
  public void refresh() {
    try {
      apply();
      fault = null;
    } catch (InvalidInputException e) {
      if (fault == null) {
        LOG.error(e.getMessage());
      }
      fault = "the revocation list cannot be read; the log says why";
    }
  }

  public Optional<String> obstacle() {
    return Optional.ofNullable(fault);
  }

  private synchronized void apply() {
    if (revocations != null) {
      applied =
          SmallFiles.parse(
              revocations,
              pem -> {
                if (applied.isEmpty() || !pem.equals(applied)) {
                  trust = trust.withRevocations(Pem.decodeCrl(pem));
                }
                return pem;
              });
    }
  }
}
