package io.zeph.cli.internal.oidc;

import static io.zeph.cli.internal.oidc.SigningProvider.inSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import io.zeph.cli.internal.oidc.OidcException.Reason;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OidcProviderTest {
  private static final Set<String> ZEPH = Set.of("zeph");

  private final SigningProvider signer = new SigningProvider();
  private final OidcProvider provider = new OidcProvider(signer.issuer(), null, null);

  @AfterEach
  void stop() {
    signer.close();
  }

  @Test
  void realProvidersToken_givesItsClaims() {
    try (MockProvider real = MockProvider.start()) {
      real.user("ada@example.org", Map.of("realm", Map.of("roles", List.of("a", "b")), "no", "7"));
      String token = real.idToken("ada@example.org", "zeph", "once");

      Identity ada = new OidcProvider(real.issuer(), null, "no").verify(token, ZEPH);

      assertThat(ada.subject()).isEqualTo("ada@example.org");
      assertThat(ada.nonce()).contains("once");
      assertThat(ada.strings("realm.roles")).containsExactly("a", "b");
      assertThat(ada.owner()).isEqualTo("7");
    }
  }

  @Test
  void ownersName_followsFromIssuerAndSubjectAlone() {
    String name = provider.verify(signer.sign(good()), ZEPH).owner();

    assertThat(name).matches("u-[0-9a-f]{32}");
    assertThat(provider.verify(signer.sign(good().claim("x", 1)), ZEPH).owner()).isEqualTo(name);
    assertThat(provider.verify(signer.sign(good().subject("Ada")), ZEPH).owner())
        .isNotEqualTo(name);
    try (SigningProvider other = new SigningProvider()) {
      String token = other.sign(other.claims("ada", "zeph"));
      assertThat(new OidcProvider(other.issuer(), null, null).verify(token, ZEPH).owner())
          .isNotEqualTo(name);
    }
  }

  @Test
  void ownersClaim_mustBeOneValidName() {
    OidcProvider named = new OidcProvider(signer.issuer(), null, "https://example.org/no");
    for (Object value : new Object[] {null, "", "x".repeat(65), List.of("a", "b"), 7}) {
      Identity identity =
          named.verify(signer.sign(good().claim("https://example.org/no", value)), ZEPH);
      assertThat(identity.namesOwner()).isFalse();
      assertThatExceptionOfType(OidcException.class).isThrownBy(identity::owner);
    }
    String token = signer.sign(good().claim("https://example.org/no", "7"));
    assertThat(named.verify(token, ZEPH).owner()).isEqualTo("7");
  }

  @Test
  void wrongClaims_areRefused() {
    refused(signer.sign(good().issuer("https://other.example")), Reason.INVALID_TOKEN, "iss");
    refused(signer.sign(good().audience("other")), Reason.INVALID_TOKEN, "aud");
    refused(signer.sign(good().claim("aud", null)), Reason.INVALID_TOKEN, "aud");
    refused(signer.sign(good().subject("")), Reason.INVALID_TOKEN, "sub");
    refused(signer.sign(good().expirationTime(null)), Reason.INVALID_TOKEN, "exp");
    refused(signer.sign(good().claim("exp", "never")), Reason.INVALID_TOKEN, "token");
    refused(signer.sign(good().expirationTime(inSeconds(-90))), Reason.EXPIRED_TOKEN, "expired");
    refused(signer.sign(good().notBeforeTime(inSeconds(600))), Reason.INVALID_TOKEN, "yet");
    refused(signer.sign(good().issueTime(inSeconds(600))), Reason.INVALID_TOKEN, "yet");
  }

  @Test
  void wrongSignatures_areRefused() throws Exception {
    String token = signer.sign(good());
    String other = signer.sign(good().subject("eve"));
    SignedJWT shared = new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), good().build());
    shared.sign(new MACSigner(new byte[32]));

    refused(
        other.substring(0, other.lastIndexOf('.')) + token.substring(token.lastIndexOf('.')),
        Reason.INVALID_TOKEN,
        "signature");
    refused(shared.serialize(), Reason.INVALID_TOKEN, "RSA or ECDSA");
    for (String text :
        List.of(new PlainJWT(good().build()).serialize(), "a.b.c", "bnVsbA.e30.eA")) {
      refused(text, Reason.INVALID_TOKEN, "not a signed JWT");
    }
  }

  @Test
  void unknownKeys_areRefusedWithoutAFetchForEach() {
    for (int i = 0; i < 30; i++) {
      refused(signer.signWithUnknownKey(good()), Reason.UNKNOWN_KEY, "publishes");
    }
    assertThat(signer.keyFetches()).isLessThan(30);
  }

  @Test
  void rotatedKey_isFetched() {
    provider.verify(signer.sign(good()), ZEPH);
    signer.rotate();

    assertThat(provider.verify(signer.sign(good()), ZEPH).subject()).isEqualTo("ada");
  }

  @Test
  void providerAway_failsOnlyTokensWhoseKeyIsNotKnown() {
    String token = signer.sign(good());
    provider.verify(token, ZEPH);
    signer.close();

    for (int i = 0; i < 4; i++) {
      refused(signer.signWithUnknownKey(good()), Reason.PROVIDER_UNAVAILABLE, "is away");
    }
    assertThat(provider.verify(token, ZEPH).subject()).isEqualTo("ada");
  }

  private JWTClaimsSet.Builder good() {
    return signer.claims("ada", "zeph");
  }

  private void refused(String token, Reason reason, String words) {
    assertThatExceptionOfType(OidcException.class)
        .isThrownBy(() -> provider.verify(token, ZEPH))
        .withMessageContaining(words)
        .withMessageNotContaining(token)
        .extracting(OidcException::reason)
        .isEqualTo(reason);
  }
}
