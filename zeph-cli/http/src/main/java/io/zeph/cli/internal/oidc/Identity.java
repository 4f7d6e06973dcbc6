package io.zeph.cli.internal.oidc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jwt.JWTClaimsSet;
import io.zeph.crypto.internal.Hashes;
import io.zeph.shared.internal.text.Names;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a verified token says of its holder. */
public final class Identity {
  private static final int NAME_DIGITS = 32;

  private final JWTClaimsSet claims;
  private final @Nullable String ownerClaim;

  Identity(JWTClaimsSet claims, @Nullable String ownerClaim) {
    this.claims = claims;
    this.ownerClaim = ownerClaim;
  }

  public String issuer() {
    return claims.getIssuer();
  }

  public String subject() {
    return claims.getSubject();
  }

  public Optional<String> nonce() {
    return strings("nonce").stream().findFirst();
  }

  public Instant issuedAt() {
    return claims.getIssueTime().toInstant();
  }

  public Instant expires() {
    return claims.getExpirationTime().toInstant();
  }

  /**
   * The name of the owner that this person is. Names appear in certificates and topics, so by
   * default it is a hash: a subject may be an email address, and may be too long.
   */
  public String owner() {
    if (ownerClaim == null) {
      String hash =
          Hashes.sha256("zeph/v2/oidc-owner", issuer().getBytes(UTF_8), subject().getBytes(UTF_8))
              .hex();
      return "u-" + hash.substring(0, NAME_DIGITS);
    }
    return claimedOwner(ownerClaim)
        .orElseThrow(
            () ->
                OidcException.invalid(
                    "the token's claim %s must be one text of 1 to %d characters: the owner's name"
                        .formatted(ownerClaim, Names.MAX_LENGTH)));
  }

  /** Whether {@link #owner} has an answer. A program's token may lack the owner's claim. */
  public boolean namesOwner() {
    return ownerClaim == null || claimedOwner(ownerClaim).isPresent();
  }

  /**
   * The texts in a claim that is one text or a list. Dots descend into objects, unless a claim has
   * the whole name, as those named by a URL do.
   */
  public List<String> strings(String path) {
    Object value = claims.getClaim(path);
    if (value == null) {
      value = claims.getClaims();
      for (String step : path.split("\\.", -1)) {
        value = value instanceof Map<?, ?> object ? object.get(step) : null;
      }
    }
    if (value instanceof List<?> list) {
      return list.stream().filter(String.class::isInstance).map(String.class::cast).toList();
    }
    return value instanceof String text ? List.of(text) : List.of();
  }

  private Optional<String> claimedOwner(String claim) {
    List<String> names = strings(claim);
    return names.size() == 1 ? Optional.of(names.get(0)).filter(Names::isValid) : Optional.empty();
  }
}
