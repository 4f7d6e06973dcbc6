package io.zeph.cli.internal.http;

import static io.zeph.cli.internal.oidc.SigningProvider.inSeconds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.oauth2.sdk.util.URLUtils;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.oidc.CodeFlow;
import io.zeph.cli.internal.oidc.MockProvider;
import io.zeph.cli.internal.oidc.SigningProvider;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The provider's JWTs on an API, and the code flow as a page drives it. */
class SingleSignOnTest {
  private static final HttpClient HTTP = ApiClient.http(null);
  private static final String FINISH = "/callback";
  private static final boolean CONTROLLER = true;
  private static final boolean SERVER = false;

  private record Answer(int status, JsonNode body, String cookie) {
    void is(int expected, String code) {
      assertThat(status + " " + body.path("code").asText()).isEqualTo(expected + " " + code);
      assertThat(cookie).isEmpty();
    }
  }

  @TempDir Path folder;
  private final SigningProvider signer = new SigningProvider();
  private final List<ApiServer> servers = new ArrayList<>();
  private final Map<String, String> oidc = new HashMap<>();
  private volatile String idToken = "";
  private volatile String tokenRequest = "";

  @BeforeEach
  void configure() throws Exception {
    TokenList.write(folder.resolve("tokens.json"), List.of());
    oidc.put("ISSUER", signer.issuer().toString());
    oidc.put("CLIENT_ID", "zeph");
    oidc.put("REDIRECT_URL", "http://127.0.0.1/");
    signer.answer(
        "/token",
        request -> {
          tokenRequest = request;
          return ApiJson.write(
              Map.of("access_token", "a", "token_type", "Bearer", "id_token", idToken));
        });
  }

  @AfterEach
  void stop() {
    servers.forEach(ApiServer::close);
    signer.close();
  }

  @Test
  void realProvider_signsInAcrossInstancesAndARestart_untilSignOut() throws Exception {
    try (MockProvider real = MockProvider.start()) {
      real.user("s-1", Map.of("preferred_username", "Ada", "roles", List.of("zeph:read", "admin")));
      oidc.put("ISSUER", real.issuer().toString());
      // As an editor on Windows saves it.
      Path secret = Files.writeString(folder.resolve("secret"), "\uFEFFany\r\n");
      oidc.put("CLIENT_SECRET_FILE", secret.toString());
      ApiServer first = serve(SERVER);
      ApiServer second = serve(SERVER);
      JsonNode departure = start(first);
      URI back = real.authorize(departure.get("url").asText(), "s-1");
      Map<String, String> arrival =
          arrival(departure, parameter(back, "state"), parameter(back, "code"));

      Answer session = send(second, "POST", FINISH, arrival);
      send(first, "POST", FINISH, arrival).is(401, "invalid_token");
      second.close();

      assertThat(as(session, serve(SERVER), "GET", "/session").body())
          .hasToString("{\"name\":\"s-1\",\"roles\":[\"read\"],\"display_name\":\"Ada\"}");
      as(session, first, "GET", "/admin").is(403, "forbidden");
      as(session, first, "DELETE", "/session");
      as(session, serve(SERVER), "GET", "/session").is(401, "unauthenticated");
    }
  }

  @Test
  void codeFlow_provesItsChallenge_andCanAskAgain() throws Exception {
    ApiServer server = serve(SERVER);
    JsonNode departure =
        send(server, "POST", "/session/provider/start", Map.of("ask_again", true)).body();
    URI url = URI.create(departure.get("url").asText());

    assertThat(finish(server, departure, claims -> claims).status()).isEqualTo(200);

    String verifier = parameter(URI.create("?" + tokenRequest), "code_verifier");
    byte[] hash = MessageDigest.getInstance("SHA-256").digest(verifier.getBytes(UTF_8));
    assertThat(parameter(url, "code_challenge"))
        .isEqualTo(Base64.getUrlEncoder().withoutPadding().encodeToString(hash));
    assertThat(url).hasParameter("code_challenge_method", "S256").hasParameter("prompt", "login");
    assertThat(departure.toString()).doesNotContain(verifier);
  }

  @Test
  void codeFlow_answerForAnotherSignIn_startsNoSession() throws Exception {
    ApiServer server = serve(SERVER);
    JsonNode mine = start(server);
    URI url = URI.create(mine.get("url").asText());

    finish(server, mine, claims -> claims.claim("nonce", "other")).is(401, "invalid_token");
    finish(server, mine, claims -> claims.claim("nonce", null)).is(401, "invalid_token");
    finish(server, mine, claims -> claims.audience("other")).is(401, "invalid_token");
    finish(server, mine, claims -> claims.claim("azp", "other")).is(401, "invalid_token");
    finish(server, send(server, "POST", "/other-trip", null).body(), claims -> claims)
        .is(401, "invalid_token");
    idToken = signer.sign(ada().claim("nonce", parameter(url, "nonce")));
    send(server, "POST", FINISH, arrival(mine, "other", "c")).is(401, "invalid_token");
    Map<String, String> right = arrival(mine, parameter(url, "state"), "c");
    send(server, "POST", FINISH, right, "Sec-Fetch-Site", "cross-site").is(403, "forbidden");
    assertThat(send(server, "POST", FINISH, right).status()).isEqualTo(200);
  }

  @Test
  void privacyPage_takesEvenAnAdminForAnOwner_andGivesNoSecrets() throws Exception {
    oidc.put("OWNER_CLAIM", "sub");
    ApiServer controller = serve(CONTROLLER);

    Answer session =
        finish(controller, start(controller), claims -> claims.claim("roles", "zeph:admin"));

    assertThat(as(session, controller, "GET", "/owners/ada").status()).isEqualTo(200);
    as(session, controller, "GET", "/owners/bob").is(403, "forbidden");
    as(session, controller, "GET", "/admin").is(403, "forbidden");
    as(session, controller, "GET", "/owners/ada/secret").is(403, "forbidden");
  }

  @Test
  void consolesSession_opensNoControllerWithTheSameKey_norOutlastsTheProvider() throws Exception {
    ApiServer server = serve(SERVER);
    Answer session = finish(server, start(server), claims -> claims.claim("roles", "zeph:admin"));

    assertThat(as(session, server, "GET", "/admin").status()).isEqualTo(200);
    as(session, serve(CONTROLLER), "GET", "/admin").is(401, "unauthenticated");
    oidc.clear();
    as(session, serve(SERVER), "GET", "/admin").is(401, "unauthenticated");
  }

  @Test
  void jwt_hasTheRolesOfItsClaim_orElseIsItsOwner() throws Exception {
    oidc.putAll(Map.of("ROLES_CLAIM", "realm.groups", "ROLES_ADMIN", "ops", "OWNER_CLAIM", "sub"));
    ApiServer controller = serve(CONTROLLER);
    String admin = signer.sign(ada().claim("realm", Map.of("groups", List.of("x", "ops"))));
    String owner = signer.sign(ada().claim("roles", "ops"));

    assertThat(get(controller, "/admin", admin).status()).isEqualTo(200);
    assertThat(get(controller, "/owners/ada/secret", owner).status()).isEqualTo(200);
    get(controller, "/admin", owner).is(403, "forbidden");
    get(controller, "/owners/bob", owner).is(403, "forbidden");
    get(serve(SERVER), "/owners/ada", owner).is(403, "forbidden");
  }

  @Test
  void badJwt_getsItsCode() throws Exception {
    oidc.put("AUDIENCE", "api");
    ApiServer server = serve(CONTROLLER);
    JWTClaimsSet.Builder good = ada().audience("api");
    String token = signer.sign(good);

    assertThat(get(server, "/session", token).status()).isEqualTo(200);
    get(server, "/session", signer.sign(ada())).is(401, "invalid_token");
    get(server, "/session", "not.a.jwt").is(401, "invalid_token");
    get(server, "/session", signer.signWithUnknownKey(good)).is(401, "unknown_key");
    get(server, "/session", signer.sign(ada().audience("api").claim("nonce", "zeph-key-x")))
        .is(401, "invalid_token");
    get(server, "/session", signer.sign(good.expirationTime(inSeconds(-90))))
        .is(401, "expired_token");
    for (String path : List.of("/session", SessionRoutes.CODES)) {
      send(server, "POST", path, null, "Authorization", "Bearer " + token)
          .is(401, "unauthenticated");
    }
  }

  @Test
  void providerAway_isSaidSo_andApiTokensStillWork() throws Exception {
    String token =
        new TokenFile(folder.resolve("tokens.json"))
            .create(new Caller("ops", Set.of(ApiRole.ADMIN), null), new SecureRandom());
    ApiServer earlier = serve(SERVER);
    JsonNode departure = start(earlier);
    signer.close();
    ApiServer server = serve(SERVER);

    finish(earlier, departure, claims -> claims).is(503, "provider_unavailable");
    send(server, "POST", "/session/provider/start", Map.of()).is(503, "provider_unavailable");
    get(server, "/session", signer.sign(ada())).is(503, "provider_unavailable");
    assertThat(get(server, "/admin", token).status()).isEqualTo(200);
  }

  @Test
  void withoutAProvider_noneIsOfferedAndNoJwtCounts() throws Exception {
    oidc.clear();
    ApiServer server = serve(SERVER);

    assertThat(send(server, "GET", "/session/provider", null).body())
        .hasToString("{\"offered\":false}");
    send(server, "POST", "/session/provider/start", Map.of()).is(404, "not_found");
    get(server, "/session", signer.sign(ada())).is(401, "unauthenticated");
  }

  @ParameterizedTest
  @CsvSource({
    "ISSUER, http://login.example, must be an https URL",
    "ISSUER, login.example, must be an https URL",
    "REDIRECT_URL, http://127.0.0.1.example/, must be an https URL",
    "ISSUER, , set the key oidc.issuer",
    "CLIENT_ID, , set the key oidc.clientId",
    "CLIENT_ID, ' ', oidc.clientId"
  })
  void wrongSetting_stopsTheStart(String key, String value, String words) {
    oidc.compute(key, (same, old) -> value);

    assertThatThrownBy(() -> serve(SERVER)).hasMessageContaining(words);
  }

  private JWTClaimsSet.Builder ada() {
    return signer.claims("ada", "zeph");
  }

  private ApiServer serve(boolean hasOwners) {
    Map<String, String> environment = new HashMap<>();
    oidc.forEach((key, value) -> environment.put("X_OIDC_" + key, value));
    Settings settings = Settings.load(null, "X", environment, SignInSettings.keysAnd(List.of()));
    Access owner = Access.to(ApiRole.ADMIN).orOwner();
    List<Route> routes = new ArrayList<>(SessionRoutes.of());
    routes.add(Route.get("/admin", Access.to(ApiRole.ADMIN), call -> call.reply("")));
    routes.add(Route.get("/owners/{owner}", owner, call -> call.reply("")));
    routes.add(Route.get("/owners/{owner}/secret", owner.byTokenOnly(), call -> call.reply("")));
    routes.add(
        Route.post(
            "/other-trip",
            Access.OPEN,
            call -> call.reply(call.trip("other").start(CodeFlow.Attempt.create(), false))));
    HttpSettings http =
        HttpSettings.loopback(0, new TokenFile(folder.resolve("tokens.json")))
            .with(
                SignInSettings.of(
                    settings, folder, SignInSettings.keptKey(folder.resolve("key")), hasOwners));
    ApiServer server = ApiServer.start(http, routes, new SimpleMeterRegistry());
    servers.add(server);
    return server;
  }

  private static JsonNode start(ApiServer server) throws Exception {
    return send(server, "POST", "/session/provider/start", Map.of()).body();
  }

  /** Comes back with the right state, and an ID token that is right but for a change. */
  private Answer finish(
      ApiServer server, JsonNode departure, UnaryOperator<JWTClaimsSet.Builder> change)
      throws Exception {
    URI url = URI.create(departure.get("url").asText());
    idToken = signer.sign(change.apply(ada().claim("nonce", parameter(url, "nonce"))));
    return send(server, "POST", FINISH, arrival(departure, parameter(url, "state"), "c"));
  }

  private static Map<String, String> arrival(JsonNode departure, String state, String code) {
    return Map.of("attempt", departure.get("attempt").asText(), "state", state, "code", code);
  }

  private static String parameter(URI url, String name) {
    return URLUtils.parseParameters(url.getRawQuery()).get(name).get(0);
  }

  private static Answer get(ApiServer server, String path, String token) throws Exception {
    return send(server, "GET", path, null, "Authorization", "Bearer " + token);
  }

  /** A load balancer would show all instances under one port, and so one cookie's name. */
  private static Answer as(Answer session, ApiServer server, String method, String path)
      throws Exception {
    String cookie = "zeph-session-" + URI.create(server.url()).getPort() + "=" + session.cookie();
    String csrf = session.body().get("csrf_token").asText();
    return send(server, method, path, null, "Cookie", cookie, Authenticator.CSRF_HEADER, csrf);
  }

  private static Answer send(
      ApiServer server, String method, String path, Object body, String... headers)
      throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(server.url() + path))
            .method(
                method,
                HttpRequest.BodyPublishers.ofString(body == null ? "" : ApiJson.write(body)));
    if (headers.length > 0) {
      request.headers(headers);
    }
    HttpResponse<String> response =
        HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    return new Answer(
        response.statusCode(),
        ApiJson.read(response.body(), JsonNode.class),
        response.headers().firstValue("Set-Cookie").orElse("").replaceAll("^[^=]*=|;.*", ""));
  }
}
