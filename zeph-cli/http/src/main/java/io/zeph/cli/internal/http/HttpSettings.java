package io.zeph.cli.internal.http;

import io.zeph.cli.internal.config.Tls;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Where and how a daemon listens.
 *
 * @param port 0 for any free port
 */
public record HttpSettings(
    String host,
    int port,
    TokenFile tokens,
    @Nullable Certified tls,
    int maxBodyBytes,
    SignInSettings signIn) {
  public static final String LOOPBACK = "127.0.0.1";
  public static final int DEFAULT_MAX_BODY_BYTES = 512 << 10;

  /** PEM files: the certificate followed by its chain, and its unencrypted key. */
  public record Certified(Path certificate, Path key) {
    /** When the first certificate of the chain runs out. */
    public Instant expiry() {
      return Tls.certificates(certificate).stream()
          .map(each -> each.getNotAfter().toInstant())
          .min(Comparator.naturalOrder())
          .orElseThrow();
    }
  }

  /** Without a provider, and with sessions that end with the process. */
  public HttpSettings(
      String host, int port, TokenFile tokens, @Nullable Certified tls, int maxBodyBytes) {
    this(host, port, tokens, tls, maxBodyBytes, SignInSettings.embedded(tokens));
  }

  public HttpSettings with(SignInSettings other) {
    return new HttpSettings(host, port, tokens, tls, maxBodyBytes, other);
  }

  public static HttpSettings loopback(int port, TokenFile tokens) {
    return new HttpSettings(LOOPBACK, port, tokens, null, DEFAULT_MAX_BODY_BYTES);
  }
}
