package io.zeph.cli.internal.http;

import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.oidc.CodeFlow;
import io.zeph.cli.internal.oidc.Identity;
import io.zeph.cli.internal.oidc.OidcProvider;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.TextFiles;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A daemon's OpenID provider, and the rights that its claims give. */
public final class SingleSignOn {
  private static final Setting<Path> SECRET_FILE = Setting.path("oidc.clientSecretFile");
  private static final Setting<URI> REDIRECT_URL = OidcProvider.url("oidc.redirectUrl");
  private static final Setting<String> SCOPES = Setting.text("oidc.scopes");
  private static final Setting<String> AUDIENCE = Setting.text("oidc.audience");
  private static final Setting<String> ROLES_CLAIM = Setting.text("oidc.rolesClaim");

  static final List<Setting<?>> KEYS =
      Stream.<Stream<? extends Setting<?>>>of(
              OidcProvider.KEYS.stream(),
              Stream.of(
                  OidcProvider.CLIENT_ID, SECRET_FILE, REDIRECT_URL, SCOPES, AUDIENCE, ROLES_CLAIM),
              Arrays.stream(ApiRole.values()).map(SingleSignOn::valueOf))
          .<Setting<?>>flatMap(keys -> keys)
          .toList();

  private static final int MAX_DISPLAY_NAME = 128;

  private final OidcProvider provider;
  private final boolean hasOwners;
  private final String client;
  private final String audience;
  private final String rolesClaim;
  private final Map<ApiRole, String> roleValues = new EnumMap<>(ApiRole.class);
  private final @Nullable CodeFlow flow;

  private SingleSignOn(OidcProvider provider, Settings settings, boolean hasOwners) {
    String clientId = settings.get(OidcProvider.CLIENT_ID);
    if (clientId.isBlank()) {
      throw settings.error("oidc.clientId is empty");
    }
    this.provider = provider;
    this.hasOwners = hasOwners;
    this.client = settings.get(OidcProvider.ISSUER) + " " + clientId + " " + hasOwners;
    this.audience = settings.find(AUDIENCE).orElse(clientId);
    this.rolesClaim = settings.find(ROLES_CLAIM).orElse("roles");
    for (ApiRole role : ApiRole.values()) {
      roleValues.put(role, settings.find(valueOf(role)).orElse("zeph:" + role));
    }
    String secret = settings.find(SECRET_FILE).map(SingleSignOn::secretIn).orElse(null);
    String scopes = settings.find(SCOPES).orElse("profile");
    this.flow =
        settings
            .find(REDIRECT_URL)
            .map(url -> new CodeFlow(provider, clientId, secret, url, scopes))
            .orElse(null);
  }

  static Optional<SingleSignOn> of(Settings settings, boolean hasOwners) {
    if (KEYS.stream().anyMatch(key -> settings.find(key).isPresent())) {
      // Any other key alone would silently do nothing.
      settings.get(OidcProvider.ISSUER);
    }
    return OidcProvider.of(settings).map(found -> new SingleSignOn(found, settings, hasOwners));
  }

  /** Empty if only the API takes the provider's tokens. */
  Optional<CodeFlow> flow() {
    return Optional.ofNullable(flow);
  }

  /** Whom an access token stands for: its roles or else, on a controller, the owner it names. */
  Caller bearerOf(String jwt) {
    Identity identity = provider.verify(jwt, Set.of(audience));
    // An ID token is shown to the issuer and to enrollers, who must not get an owner's secrets.
    if (identity.nonce().isPresent()) {
      throw new ApiException(
          ErrorCode.INVALID_TOKEN, "the token has a nonce, as ID tokens do: send an access token");
    }
    Caller staff = staff(identity);
    return hasOwners && staff.roles().isEmpty() && identity.namesOwner() ? owner(identity) : staff;
  }

  /** On the privacy page everybody is an owner, also somebody who has roles at work. */
  Sessions.Person visitor(Identity identity) {
    String name =
        Stream.of("preferred_username", "email", "name", "sub")
            .flatMap(claim -> identity.strings(claim).stream())
            .filter(text -> !text.isBlank() && text.length() <= MAX_DISPLAY_NAME)
            .findFirst()
            .orElse("Signed in");
    return new Sessions.Person(hasOwners ? owner(identity) : staff(identity), name, client);
  }

  /** A session ends when the provider changes, and opens no other daemon with the same key. */
  boolean vouchedFor(Sessions.Person person) {
    return person.client().equals(client);
  }

  private Caller staff(Identity identity) {
    List<String> values = identity.strings(rolesClaim);
    Set<ApiRole> roles =
        roleValues.keySet().stream()
            .filter(role -> values.contains(roleValues.get(role)))
            .collect(Collectors.toSet());
    return new Caller(identity.subject(), roles, null);
  }

  private static Caller owner(Identity identity) {
    return new Caller(identity.owner(), Set.of(), identity.owner());
  }

  private static Setting<String> valueOf(ApiRole role) {
    return Setting.text("oidc.roles." + role);
  }

  private static String secretIn(Path file) {
    String secret = TextFiles.read(file).strip();
    if (secret.isEmpty() || secret.lines().count() > 1) {
      throw new InvalidInputException(file + ": expected the client's secret, as one line");
    }
    return secret;
  }
}
