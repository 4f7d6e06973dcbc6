package io.zeph.cli.internal.http;

import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a browser meets: the page's files and headers, sign-in, and the guards of a session. */
class PageRoutesTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private record Session(String setCookie, String csrf) {
    String cookie() {
      return setCookie.substring(0, setCookie.indexOf(';'));
    }

    String[] headers(String... more) {
      return Stream.concat(
              Stream.of("Cookie", cookie(), Authenticator.CSRF_HEADER, csrf), Stream.of(more))
          .toArray(String[]::new);
    }
  }

  @TempDir Path folder;
  private final AtomicInteger launches = new AtomicInteger();
  private TokenFile tokens;
  private String token;
  private ApiServer server;

  @BeforeEach
  void start() {
    tokens = new TokenFile(folder.resolve("tokens.json"));
    token = tokens.create(new Caller("ann", Set.of(ApiRole.LAUNCH), null), new SecureRandom());
    List<Route> routes = new ArrayList<>(PageRoutes.of("console"));
    routes.add(
        Route.post(
            "/launch", Access.to(ApiRole.LAUNCH), call -> call.reply(launches.incrementAndGet())));
    routes.add(Route.get("/admin", Access.to(ApiRole.ADMIN), call -> call.reply("")));
    server = ApiServer.start(HttpSettings.loopback(0, tokens), routes, new SimpleMeterRegistry());
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource({
    "/,text/html",
    "/assets/console/main.js,text/javascript",
    "/assets/common/base.css,text/css",
    "/assets/uplot/uPlot.esm.js,text/javascript"
  })
  void file_needsNoTokenAndHasAStrictPolicy(String path, String type) throws Exception {
    HttpResponse<String> response = send("GET", path);

    assertThat(response.statusCode()).isEqualTo(200);
    assertThat(header(response, "Content-Type")).startsWith(type);
    assertThat(header(response, "Referrer-Policy")).isEqualTo("no-referrer");
    assertThat(header(response, "Content-Security-Policy"))
        .contains("default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for")
        .doesNotContain("unsafe", "*", ":");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "privacy/main.js",
        "common/absent.js",
        "console/index.html",
        "common/..%2Fprivacy%2Fmain.js",
        "..%2Fweb%2Fprivacy/main.js"
      })
  void file_outsideThePage_isNotFound(String path) throws Exception {
    assertThat(send("GET", "/assets/" + path).statusCode()).isEqualTo(404);
  }

  @Test
  void session_hasTheRightsOfItsTokenAndNotTheTokenItself() throws Exception {
    Session session = signIn(token);

    assertThat(session.setCookie()).contains("HttpOnly", "SameSite=Strict");
    assertThat(session.toString()).doesNotContain(token.substring(5));
    assertThat(send("GET", "/session", session.headers()).body()).contains("ann", "launch");
    assertThat(send("POST", "/launch", session.headers()).statusCode()).isEqualTo(200);
    assertThat(send("GET", "/admin", session.headers()).statusCode()).isEqualTo(403);
  }

  @Test
  void session_forgedRequests_doNothing() throws Exception {
    Session session = signIn(token);
    Session another = signIn(token);

    assertThat(
            List.of(
                send("POST", "/launch", "Cookie", session.cookie()),
                send("GET", "/session", "Cookie", session.cookie()),
                send("POST", "/launch", Authenticator.CSRF_HEADER, session.csrf()),
                send(
                    "POST",
                    "/launch",
                    "Cookie",
                    session.cookie(),
                    Authenticator.CSRF_HEADER,
                    another.csrf())))
        .allMatch(response -> response.statusCode() == 401);
    for (String site : List.of("cross-site", "same-site")) {
      assertThat(send("POST", "/launch", session.headers("Sec-Fetch-Site", site)).statusCode())
          .isEqualTo(403);
      assertThat(trySignIn(token, "Sec-Fetch-Site", site).statusCode()).isEqualTo(403);
    }
    assertThat(launches).hasValue(0);
  }

  @Test
  void session_afterSignOutOrRevocation_hasEnded() throws Exception {
    Session left = signIn(token);
    Session revoked = signIn(token);

    assertThat(header(send("DELETE", "/session", left.headers()), "Set-Cookie"))
        .contains("Max-Age=0");
    assertThat(send("GET", "/session", left.headers()).statusCode()).isEqualTo(401);
    assertThat(send("GET", "/session", revoked.headers()).statusCode()).isEqualTo(200);
    tokens.revoke(caller -> true);
    tokens.create(new Caller("ann", Set.of(ApiRole.LAUNCH), null), new SecureRandom());
    assertThat(send("GET", "/session", revoked.headers()).statusCode()).isEqualTo(401);
  }

  @Test
  void signIn_unknownToken_setsNoCookie() throws Exception {
    HttpResponse<String> response = trySignIn(token + "x");

    assertThat(response.statusCode()).isEqualTo(401);
    assertThat(response.headers().firstValue("Set-Cookie")).isEmpty();
  }

  @Test
  void signIn_behindAProxyThatEndsTls_setsASecureCookie() throws Exception {
    assertThat(header(trySignIn(token, "Origin", "https://zeph.example"), "Set-Cookie"))
        .endsWith("; Secure");
  }

  @Test
  void link_signsInOnceAndOpensNothingElse() throws Exception {
    Path file = Files.writeString(folder.resolve("token"), token);
    String link =
        zeph("token", "link", "--url", server.url(), "--token-file", file).succeeded().strip();
    String code = link.substring(link.indexOf('=') + 1);

    assertThat(link).startsWith(server.url() + "/#code=").doesNotContain(token.substring(5));
    assertThat(send("POST", "/launch", "Authorization", "Bearer " + code).statusCode())
        .isEqualTo(401);
    Session session = signIn(code);
    assertThat(trySignIn(code).statusCode()).isEqualTo(401);
    assertThat(send("POST", SessionRoutes.CODES, session.headers()).statusCode()).isEqualTo(401);
  }

  private Session signIn(String secret) throws Exception {
    HttpResponse<String> response = trySignIn(secret, "Sec-Fetch-Site", "same-origin");
    return new Session(
        header(response, "Set-Cookie"),
        ApiJson.read(response.body(), JsonNode.class).get("csrf_token").asText());
  }

  private HttpResponse<String> trySignIn(String secret, String... headers) throws Exception {
    return send(
        "POST",
        "/session",
        Stream.concat(Stream.of("Authorization", "Bearer " + secret), Stream.of(headers))
            .toArray(String[]::new));
  }

  private HttpResponse<String> send(String method, String path, String... headers)
      throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(server.url() + path))
            .method(method, HttpRequest.BodyPublishers.noBody());
    if (headers.length > 0) {
      request.headers(headers);
    }
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  private static String header(HttpResponse<String> response, String name) {
    return response.headers().firstValue(name).orElseThrow();
  }
}
