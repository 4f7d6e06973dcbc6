package io.zeph.cli.internal.oidc;

import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.JWKSetCacheRefreshEvaluator;
import com.nimbusds.jose.jwk.source.JWKSetSource;
import com.nimbusds.jose.jwk.source.JWKSetUnavailableException;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.oauth2.sdk.GeneralException;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.id.Issuer;
import com.nimbusds.openid.connect.sdk.op.OIDCProviderMetadata;
import io.zeph.cli.internal.terminal.SafeText;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches what a provider publishes: its endpoints and its keys. */
final class Discovery implements JWKSetSource<SecurityContext> {
  private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);
  private static final int TIMEOUT_MILLIS = 5_000;
  private static final int MAX_KEY_SET_BYTES = 1 << 20;

  /** Short, so that browsers are not sent to a provider that has gone away. */
  private static final Duration METADATA_LIFE = Duration.ofSeconds(5);

  private record Fetched(OIDCProviderMetadata metadata, long nanos) {}

  private final URI issuer;
  private final @Nullable SSLSocketFactory sockets;
  private volatile @Nullable Fetched last;
  private volatile boolean keysFailed;

  Discovery(URI issuer, @Nullable SSLContext trust) {
    this.issuer = issuer;
    this.sockets = trust == null ? null : trust.getSocketFactory();
  }

  OIDCProviderMetadata metadata() {
    Fetched known = last;
    if (known == null || System.nanoTime() - known.nanos() > METADATA_LIFE.toNanos()) {
      known = new Fetched(fetchMetadata(), System.nanoTime());
      last = known;
    }
    return known.metadata();
  }

  private OIDCProviderMetadata fetchMetadata() {
    try {
      OIDCProviderMetadata found =
          OIDCProviderMetadata.resolve(new Issuer(issuer), this::configure);
      if (!Stream.of(
              found.getJWKSetURI(),
              found.getAuthorizationEndpointURI(),
              found.getTokenEndpointURI())
          .filter(Objects::nonNull)
          .allMatch(OidcProvider::isProtected)) {
        throw new GeneralException("it names an endpoint without https");
      }
      return found;
    } catch (IOException | GeneralException e) {
      throw unavailable(e);
    }
  }

  @Override
  public JWKSet getJWKSet(JWKSetCacheRefreshEvaluator unused, long now, SecurityContext context)
      throws JWKSetUnavailableException {
    try {
      JWKSet keys =
          JWKSet.parse(
              new DefaultResourceRetriever(
                      TIMEOUT_MILLIS, TIMEOUT_MILLIS, MAX_KEY_SET_BYTES, true, sockets)
                  .retrieveResource(metadata().getJWKSetURI().toURL())
                  .getContent());
      keysFailed = false;
      return keys;
    } catch (IOException | ParseException | OidcException e) {
      keysFailed = true;
      OidcException failure = e instanceof OidcException known ? known : unavailable(e);
      throw new JWKSetUnavailableException(failure.getMessage(), failure);
    }
  }

  /** Whether the last attempt to fetch the keys failed. */
  boolean keysFailed() {
    return keysFailed;
  }

  void configure(HTTPRequest request) {
    request.setConnectTimeout(TIMEOUT_MILLIS);
    request.setReadTimeout(TIMEOUT_MILLIS);
    request.setFollowRedirects(false);
    request.setSSLSocketFactory(sockets);
  }

  /** Only the log gets the cause, since whoever asks has not signed in. */
  OidcException unavailable(Exception cause) {
    LOG.warn("Cannot use the OpenID provider {}: {}", issuer, SafeText.of(cause.toString()));
    return unavailable();
  }

  OidcException unavailable() {
    return new OidcException(
        OidcException.Reason.PROVIDER_UNAVAILABLE,
        "the OpenID provider " + issuer + " is away or answers wrongly; the daemon's log says how");
  }

  @Override
  public void close() {}
}
