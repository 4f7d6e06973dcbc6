package io.zeph.cli.internal.oidc;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.BadJWSException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSKeySelector;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.config.Tls;
import io.zeph.cli.internal.oidc.OidcException.Reason;
import io.zeph.shared.InvalidInputException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.security.Key;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Verifies the JWTs of one OpenID provider. It makes no contact until the first token comes. */
public final class OidcProvider {
  public static final Setting<URI> ISSUER = url("oidc.issuer");
  public static final Setting<String> CLIENT_ID = Setting.text("oidc.clientId");
  public static final Setting<Path> CA_CERTIFICATE = Setting.path("oidc.caCertificate");
  public static final Setting<String> OWNER_CLAIM = Setting.text("oidc.ownerClaim");
  public static final List<Setting<?>> KEYS = List.of(ISSUER, CA_CERTIFICATE, OWNER_CLAIM);

  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

  /** Tokens with made-up key ids cause at most two fetches in this time. */
  private static final Duration FETCH_PAUSE = Duration.ofSeconds(5);

  /** How long known keys stay in use while the provider is away. */
  private static final Duration OUTAGE = Duration.ofHours(1);

  private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d+){3}|\\[::1]");

  /** No HMAC, whose key a client knows too. */
  private static final Set<JWSAlgorithm> ALGORITHMS =
      Set.of(
          JWSAlgorithm.RS256,
          JWSAlgorithm.RS384,
          JWSAlgorithm.RS512,
          JWSAlgorithm.PS256,
          JWSAlgorithm.PS384,
          JWSAlgorithm.PS512,
          JWSAlgorithm.ES256,
          JWSAlgorithm.ES384,
          JWSAlgorithm.ES512);

  private final String issuer;
  private final @Nullable String ownerClaim;
  private final Discovery discovery;
  private final JWSKeySelector<SecurityContext> keys;
  private final DefaultJWTProcessor<SecurityContext> signatures = new DefaultJWTProcessor<>();

  /**
   * Makes a verifier.
   *
   * @param trust in place of the JDK's authorities
   * @param ownerClaim the claim that names an owner, in place of a name derived from the subject
   */
  public OidcProvider(URI issuer, @Nullable SSLContext trust, @Nullable String ownerClaim) {
    this.issuer = issuer.toString();
    this.ownerClaim = ownerClaim;
    this.discovery = new Discovery(issuer, trust);
    this.keys =
        new JWSVerificationKeySelector<>(
            ALGORITHMS,
            JWKSourceBuilder.create(discovery)
                .refreshAheadCache(false)
                .rateLimited(FETCH_PAUSE.toMillis())
                .outageTolerant(OUTAGE.toMillis())
                .build());
    signatures.setJWSKeySelector(this::keysFor);
    signatures.setJWSTypeVerifier(
        new DefaultJOSEObjectTypeVerifier<>(
            JOSEObjectType.JWT,
            new JOSEObjectType("at+jwt"),
            new JOSEObjectType("application/at+jwt"),
            null));
    // The library's refusals quote the token's claims, and do not tell their reasons apart.
    signatures.setJWTClaimsSetVerifier(null);
  }

  /** The provider that the settings name, if any. */
  public static Optional<OidcProvider> of(Settings settings) {
    return settings
        .find(ISSUER)
        .map(
            issuer ->
                new OidcProvider(
                    issuer,
                    settings.find(CA_CERTIFICATE).map(Tls::client).orElse(null),
                    settings.find(OWNER_CLAIM).orElse(null)));
  }

  /** A setting for a URL that carries codes or keys, and so needs TLS off this machine. */
  public static Setting<URI> url(String key) {
    return Setting.text(key)
        .map(
            text -> {
              try {
                URI url = new URI(text);
                if (isProtected(url)
                    && url.getUserInfo() == null
                    && url.getQuery() == null
                    && url.getFragment() == null) {
                  return url;
                }
              } catch (URISyntaxException e) {
                // Refused below, without quoting a password that it may hold.
              }
              throw new InvalidInputException(
                  key + " must be an https URL without a query, or an http URL on loopback");
            });
  }

  /**
   * Checks a token's signature, issuer, audience and times.
   *
   * @param audiences the token must be meant for one of these
   * @throws OidcException if it is not accepted
   */
  public Identity verify(String jwt, Set<String> audiences) {
    JWTClaimsSet claims = signedClaims(jwt);
    if (!issuer.equals(claims.getIssuer())) {
      throw OidcException.invalid("the token's iss is not " + issuer);
    }
    if (audiences.stream().noneMatch(claims.getAudience()::contains)) {
      throw OidcException.invalid(
          "the token's aud is not " + String.join(" or ", new TreeSet<>(audiences)));
    }
    if (claims.getSubject() == null
        || claims.getSubject().isEmpty()
        || claims.getIssueTime() == null
        || claims.getExpirationTime() == null) {
      throw OidcException.invalid("the token needs the claims sub, iat and exp");
    }
    Identity identity = new Identity(claims, ownerClaim);
    Instant now = Instant.now();
    if (identity.expires().isBefore(now.minus(CLOCK_SKEW))) {
      throw new OidcException(Reason.EXPIRED_TOKEN, "the token has expired");
    }
    Instant latest = now.plus(CLOCK_SKEW);
    if (identity.issuedAt().isAfter(latest)
        || (claims.getNotBeforeTime() != null
            && claims.getNotBeforeTime().toInstant().isAfter(latest))) {
      throw OidcException.invalid("the token is not valid yet; is a clock wrong?");
    }
    return identity;
  }

  Discovery discovery() {
    return discovery;
  }

  static boolean isProtected(URI url) {
    return url.getHost() != null
        && url.getPort() <= 0xffff
        && ("https".equals(url.getScheme())
            || ("http".equals(url.getScheme()) && LOOPBACK.matcher(url.getHost()).matches()));
  }

  private JWTClaimsSet signedClaims(String jwt) {
    SignedJWT parsed;
    try {
      parsed = SignedJWT.parse(jwt);
    } catch (ParseException | RuntimeException e) {
      throw OidcException.invalid("the token is not a signed JWT");
    }
    try {
      return signatures.process(parsed, null);
    } catch (BadJWSException | JOSEException e) {
      throw OidcException.invalid("the token's signature is wrong");
    } catch (BadJOSEException e) {
      throw OidcException.invalid("the token is not an ID token or an access token");
    }
  }

  private List<? extends Key> keysFor(JWSHeader header, SecurityContext context) {
    if (!ALGORITHMS.contains(header.getAlgorithm())) {
      throw OidcException.invalid("the token must be signed with RSA or ECDSA");
    }
    try {
      List<? extends Key> found = keys.selectJWSKeys(header, context);
      if (!found.isEmpty()) {
        return found;
      }
    } catch (RateLimitReachedException e) {
      // The last fetch, moments ago, decides below.
    } catch (KeySourceException e) {
      throw discovery.unavailable();
    }
    throw discovery.keysFailed()
        ? discovery.unavailable()
        : new OidcException(
            Reason.UNKNOWN_KEY, "the token's key is not among those that " + issuer + " publishes");
  }
}
