package io.zeph.party.internal.keys;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.UnavailableException;
import io.zeph.shared.UnavailableException.Reason;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Calls Vault's HTTP API, and renews its token halfway through each lease. Thread-safe. */
final class VaultClient {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration PROBE_AFTER = Duration.ofSeconds(3);

  /** An answer that is a success, or says that the request was wrong or named nothing. */
  record Reply(String request, int status, JsonNode body) {
    boolean isSuccess() {
      return status / 100 == 2;
    }

    /** A missing engine gives the same status, but with an error. */
    boolean isAbsent() {
      return status == 404 && body.isObject() && errors().isEmpty();
    }

    JsonNode data() {
      return body.path("data");
    }

    String errors() {
      return body.path("errors").path(0).asText("").replaceAll("\\s+", " ").strip();
    }
  }

  private final VaultSettings settings;
  private final HttpClient http;

  private volatile long answeredAt;
  private volatile boolean answering;
  private String knownToken = "";
  private @Nullable Long renewAt;

  VaultClient(VaultSettings settings) {
    this.settings = settings;
    HttpClient.Builder builder =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
    if (!settings.authorities().isEmpty()) {
      builder.sslContext(trusting(settings.authorities()));
    }
    http = builder.build();
  }

  Reply call(String method, String path, Map<String, ?> body) {
    return send(token(), method, path, body);
  }

  /** Throws unless it is a success. */
  Reply require(Reply reply) {
    if (!reply.isSuccess()) {
      throw unavailable(
          "answered %s with %d: %s".formatted(reply.request(), reply.status(), reply.errors()),
          null);
    }
    return reply;
  }

  /** Throws unless Vault has answered lately, or does now. */
  void check() {
    String token = token();
    if (!answering || System.nanoTime() - answeredAt > PROBE_AFTER.toNanos()) {
      lookUp(token);
    }
  }

  private synchronized String token() {
    String token = readToken();
    if (!token.equals(knownToken)) {
      JsonNode facts = lookUp(token);
      scheduleRenewal(facts.path("renewable"), facts.path("ttl"));
      knownToken = token;
    } else if (renewAt != null && System.nanoTime() - renewAt > 0) {
      JsonNode lease =
          require(send(token, "POST", "auth/token/renew-self", Map.of())).body().path("auth");
      scheduleRenewal(lease.path("renewable"), lease.path("lease_duration"));
    }
    return token;
  }

  private String readToken() {
    String token;
    try {
      token = settings.token().get();
    } catch (InvalidInputException e) {
      // Vault Agent may not have written it yet.
      throw unavailable("needs a token: " + e.getMessage(), null);
    }
    // The HTTP client would quote it.
    if (!token.matches("\\p{Graph}+")) {
      throw unavailable("needs a token, which is one line without spaces", null);
    }
    return token;
  }

  private JsonNode lookUp(String token) {
    return require(send(token, "GET", "auth/token/lookup-self", Map.of())).data();
  }

  private void scheduleRenewal(JsonNode renewable, JsonNode seconds) {
    renewAt =
        renewable.asBoolean() && seconds.asLong() > 0
            ? System.nanoTime() + Duration.ofSeconds(seconds.asLong()).toNanos() / 2
            : null;
  }

  private Reply send(String token, String method, String path, Map<String, ?> body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(settings.url() + "/v1/" + path))
            .timeout(TIMEOUT)
            .header("X-Vault-Token", token)
            .header("X-Vault-Request", "true");
    if (settings.namespace() != null) {
      request.header("X-Vault-Namespace", settings.namespace());
    }
    HttpResponse<byte[]> response;
    try {
      request.method(
          method,
          method.equals("POST")
              ? HttpRequest.BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body))
              : HttpRequest.BodyPublishers.noBody());
      response = http.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    } catch (ConnectException e) {
      throw unavailable("cannot be reached", e);
    } catch (IOException e) {
      throw unavailable("cannot be reached: " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw unavailable("was not waited for", e);
    }
    // Health shows these messages to anybody, so they name no key.
    String what = method + " " + path.replaceAll("[0-9a-f]{32}", "*");
    Reply reply = new Reply(what, response.statusCode(), parse(response.body()));
    if (reply.status() == 403) {
      throw unavailable(
          "denies " + what + ": the token is wrong or has expired, or its policy lacks that", null);
    }
    if (reply.status() == 503 && reply.errors().contains("sealed")) {
      throw unavailable("is sealed", null);
    }
    if (reply.status() != 400 && reply.status() != 404) {
      require(reply);
    }
    answeredAt = System.nanoTime();
    answering = true;
    return reply;
  }

  /** The parser's message would quote the body, which may hold a key. */
  private static JsonNode parse(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  UnavailableException unavailable(String problem, @Nullable Throwable cause) {
    answering = false;
    return new UnavailableException(Reason.KEY_STORE_UNAVAILABLE, settings + " " + problem, cause);
  }

  private static SSLContext trusting(List<Bytes> authorities) {
    try {
      KeyStore anchors = KeyStore.getInstance(KeyStore.getDefaultType());
      anchors.load(null, null);
      for (Bytes der : authorities) {
        anchors.setCertificateEntry(
            "authority " + anchors.size(),
            CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(der.toArray())));
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(anchors);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new InvalidInputException("cannot read Vault's CA certificate: " + e.getMessage());
    }
  }
}
