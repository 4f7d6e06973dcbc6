package io.zeph.cli.internal.oidc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** PyPI's oidc-provider-mock on loopback: an independent provider, which takes any client. */
public final class MockProvider implements AutoCloseable {
  private static final String FORM = "application/x-www-form-urlencoded";

  private final HttpClient http = ApiClient.http(null);
  private final Process process;
  private final URI issuer;

  private MockProvider(Process process, int port) {
    this.process = process;
    this.issuer = URI.create("http://127.0.0.1:" + port);
  }

  /** Skips the test unless the program is on the path, or ZEPH_OIDC_PROVIDER names it. */
  public static MockProvider start() {
    String program = System.getenv().getOrDefault("ZEPH_OIDC_PROVIDER", "oidc-provider-mock");
    int port = freePort();
    MockProvider provider;
    try {
      provider =
          new MockProvider(
              new ProcessBuilder(program, "--port", Integer.toString(port))
                  .redirectErrorStream(true)
                  .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                  .start(),
              port);
    } catch (IOException e) {
      return abort("needs oidc-provider-mock, from PyPI");
    }
    try {
      await()
          .atMost(Duration.ofSeconds(60))
          .ignoreExceptions()
          .until(() -> provider.send("GET", "/jwks", FORM, "").statusCode() == 200);
    } catch (RuntimeException e) {
      provider.close();
      throw e;
    }
    return provider;
  }

  public URI issuer() {
    return issuer;
  }

  public void user(String subject, Map<String, ?> claims) {
    assertThat(
            send("PUT", "/users/" + encoded(subject), "application/json", ApiJson.write(claims))
                .statusCode())
        .isEqualTo(204);
  }

  /** Signs in at an authorization URL as a person would, and returns where the browser goes. */
  public URI authorize(String url, String subject) {
    return URI.create(
        send("POST", url, FORM, "sub=" + encoded(subject))
            .headers()
            .firstValue("Location")
            .orElseThrow());
  }

  public String idToken(String subject, String clientId, @Nullable String nonce) {
    String client = "client_id=" + encoded(clientId) + "&redirect_uri=http://127.0.0.1/";
    String request =
        "/oauth2/authorize?response_type=code&scope=openid&"
            + client
            + (nonce == null ? "" : "&nonce=" + encoded(nonce));
    String code = authorize(request, subject).getRawQuery();
    String grant = "grant_type=authorization_code&client_secret=any&" + client + "&" + code;
    return ApiJson.read(send("POST", "/oauth2/token", FORM, grant).body(), JsonNode.class)
        .get("id_token")
        .asText();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private HttpResponse<String> send(String method, String url, String type, String body) {
    try {
      return http.send(
          HttpRequest.newBuilder(issuer.resolve(url))
              .header("Content-Type", type)
              .method(method, BodyPublishers.ofString(body))
              .build(),
          BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  public static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
