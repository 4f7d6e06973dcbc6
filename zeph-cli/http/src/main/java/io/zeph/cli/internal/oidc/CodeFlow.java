package io.zeph.cli.internal.oidc;

import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.ErrorObject;
import com.nimbusds.oauth2.sdk.GeneralException;
import com.nimbusds.oauth2.sdk.OAuth2Error;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.TokenResponse;
import com.nimbusds.oauth2.sdk.auth.ClientAuthenticationMethod;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.auth.ClientSecretPost;
import com.nimbusds.oauth2.sdk.auth.Secret;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.Nonce;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponseParser;
import com.nimbusds.openid.connect.sdk.Prompt;
import com.nimbusds.openid.connect.sdk.op.OIDCProviderMetadata;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** OpenID Connect's authorization code flow with PKCE, as one client. It keeps no state. */
public final class CodeFlow {
  /** What ties the provider's answer to one browser's request. The verifier is secret. */
  public record Attempt(String state, String nonce, String verifier) {
    public static Attempt create() {
      return withNonce(new Nonce().getValue());
    }

    /** For an ID token that is to vouch for something, such as a key. */
    public static Attempt withNonce(String nonce) {
      return new Attempt(new State().getValue(), nonce, new CodeVerifier().getValue());
    }

    @Override
    public String toString() {
      return "Attempt[redacted]";
    }
  }

  /** A verified ID token. */
  public record IdToken(String text, Identity identity) {
    @Override
    public String toString() {
      return "IdToken[redacted]";
    }
  }

  private final OidcProvider provider;
  private final Discovery discovery;
  private final ClientID client;
  private final @Nullable Secret secret;
  private final URI redirect;
  private final Scope scope;

  /**
   * Makes a client.
   *
   * @param secret null for a public client
   * @param scopes separated by spaces; openid is added
   */
  public CodeFlow(
      OidcProvider provider,
      String clientId,
      @Nullable String secret,
      URI redirect,
      String scopes) {
    this.provider = provider;
    this.discovery = provider.discovery();
    this.client = new ClientID(clientId);
    this.secret = secret == null ? null : new Secret(secret);
    this.redirect = redirect;
    this.scope = Scope.parse("openid " + scopes);
  }

  /**
   * Where to send the browser.
   *
   * @param askAgain whether the provider must ask who is there, even if it remembers
   */
  public URI authorizationUrl(Attempt attempt, boolean askAgain) {
    return new AuthenticationRequest.Builder(ResponseType.CODE, scope, client, redirect)
        .endpointURI(endpoints().getAuthorizationEndpointURI())
        .state(new State(attempt.state()))
        .nonce(new Nonce(attempt.nonce()))
        .codeChallenge(new CodeVerifier(attempt.verifier()), CodeChallengeMethod.S256)
        .prompt(askAgain ? new Prompt(Prompt.Type.LOGIN) : null)
        .build()
        .toURI();
  }

  /** Trades the code that the browser brought back for an ID token, and verifies that. */
  public IdToken redeem(Attempt attempt, String state, String code) {
    if (!attempt.state().equals(state) || code.isBlank()) {
      throw OidcException.invalid("the provider's answer is not for this sign-in; start again");
    }
    String token =
        fetchIdToken(
            new AuthorizationCodeGrant(
                new AuthorizationCode(code), redirect, new CodeVerifier(attempt.verifier())));
    Identity identity = provider.verify(token, Set.of(client.getValue()));
    if (!identity.nonce().equals(Optional.of(attempt.nonce()))) {
      throw OidcException.invalid("the ID token's nonce is not that of this sign-in");
    }
    if (!identity.strings("azp").stream().allMatch(client.getValue()::equals)) {
      throw OidcException.invalid("the ID token's azp names another client");
    }
    return new IdToken(token, identity);
  }

  private String fetchIdToken(AuthorizationCodeGrant grant) {
    HTTPRequest request = tokenRequest(endpoints(), grant).build().toHTTPRequest();
    discovery.configure(request);
    TokenResponse response;
    try {
      response = OIDCTokenResponseParser.parse(request.send());
    } catch (IOException e) {
      throw discovery.unavailable(e);
    } catch (GeneralException e) {
      // The parser's message may quote a token.
      throw discovery.unavailable(new GeneralException("its token response is malformed"));
    }
    if (!response.indicatesSuccess()) {
      ErrorObject error = response.toErrorResponse().getErrorObject();
      throw OAuth2Error.INVALID_GRANT.equals(error)
          ? OidcException.invalid("the provider's code is used or has expired; start again")
          : discovery.unavailable(
              new GeneralException(
                  "its token endpoint answers %d %s; are oidc.clientId and the secret right?"
                      .formatted(error.getHTTPStatusCode(), error.getCode())));
    }
    String token = response.toSuccessResponse().getTokens().toOIDCTokens().getIDTokenString();
    if (token == null) {
      throw discovery.unavailable(new GeneralException("it sends no ID token"));
    }
    return token;
  }

  private TokenRequest.Builder tokenRequest(
      OIDCProviderMetadata endpoints, AuthorizationCodeGrant grant) {
    URI url = endpoints.getTokenEndpointURI();
    if (secret == null) {
      return new TokenRequest.Builder(url, client, grant);
    }
    List<ClientAuthenticationMethod> methods = endpoints.getTokenEndpointAuthMethods();
    return new TokenRequest.Builder(
        url,
        methods == null || methods.contains(ClientAuthenticationMethod.CLIENT_SECRET_BASIC)
            ? new ClientSecretBasic(client, secret)
            : new ClientSecretPost(client, secret),
        grant);
  }

  private OIDCProviderMetadata endpoints() {
    OIDCProviderMetadata found = discovery.metadata();
    if (found.getAuthorizationEndpointURI() == null || found.getTokenEndpointURI() == null) {
      throw discovery.unavailable(new GeneralException("it does not offer the code flow"));
    }
    return found;
  }
}
