package io.zeph.cli.internal.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.Tls;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.channels.UnresolvedAddressException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Calls a daemon, and turns its error codes into the exceptions that decide exit codes. */
public final class ApiClient {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(90);
  private static final Pattern TOKEN = Pattern.compile("[!-~]+");

  private final String url;
  private final @Nullable String token;
  private final HttpClient http;

  /**
   * Makes a client, without connecting.
   *
   * @param authorities PEM certificates to trust in place of the JDK's
   */
  public ApiClient(String url, @Nullable String token, @Nullable Path authorities) {
    if (token != null && !TOKEN.matcher(token).matches()) {
      throw new InvalidInputException("a token is one word, as zeph token create printed it");
    }
    this.url = checked(url).replaceAll("/+$", "");
    this.token = token;
    this.http = http(authorities);
  }

  /** A client that trusts these PEM certificates, or else the JDK's. */
  public static HttpClient http(@Nullable Path authorities) {
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT);
    if (authorities != null) {
      builder.sslContext(Tls.client(authorities));
    }
    return builder.build();
  }

  /** Puts values in place of a template's braces, in order, so that each stays one segment. */
  public static String path(String template, String... values) {
    Iterator<String> next = List.of(values).iterator();
    return Pattern.compile("\\{\\w+}")
        .matcher(template)
        .replaceAll(unused -> PathSegments.of(next.next()));
  }

  String url() {
    return url;
  }

  public JsonNode get(String path) {
    return send("GET", path, null);
  }

  public JsonNode send(String method, String path, @Nullable Object body) {
    try (InputStream in = open(method, path, body)) {
      return json(in)
          .orElseThrow(() -> new ZephException(url + " did not answer as a Zeph daemon"));
    } catch (IOException e) {
      throw unreachable(e);
    }
  }

  /** Returns the body of a successful answer, which the caller closes. */
  public InputStream open(String method, String path, @Nullable Object body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path))
            .timeout(ANSWER_TIMEOUT)
            .header("Content-Type", "application/json")
            .method(
                method,
                body == null
                    ? BodyPublishers.noBody()
                    : BodyPublishers.ofString(ApiJson.write(body)));
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    try {
      HttpResponse<InputStream> response = http.send(request.build(), BodyHandlers.ofInputStream());
      if (response.statusCode() / 100 == 2) {
        return response.body();
      }
      try (InputStream in = response.body()) {
        throw refusal(response.statusCode(), json(in).orElse(ApiJson.MAPPER.missingNode()));
      }
    } catch (IOException e) {
      throw unreachable(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ZephException("interrupted while waiting for " + url, e);
    }
  }

  private ZephException refusal(int status, JsonNode error) {
    String message = error.path("message").asText();
    for (ErrorCode code : ErrorCode.values()) {
      if (code.code().equals(error.path("code").asText())) {
        return switch (code) {
          case POLICY_REFUSED -> new PolicyRefusedException(message);
          case MALFORMED_REQUEST,
              INVALID_INPUT,
              UNTRUSTED_DEVICE,
              NOT_FOUND,
              CONFLICT,
              REQUEST_TOO_LARGE ->
              new InvalidInputException(message);
          default -> new ApiException(code, url + ": " + message + " (" + code.code() + ")");
        };
      }
    }
    return new ZephException(
        (url + " answered with HTTP status " + status + " " + message).strip());
  }

  private ZephException unreachable(IOException failure) {
    String reason = Causes.innermost(failure);
    if (failure instanceof SSLException) {
      reason = "TLS failed: " + reason + " (--ca-file names the authority to trust)";
    } else if (failure instanceof ConnectException) {
      boolean unknownHost = reason.equals(UnresolvedAddressException.class.getSimpleName());
      reason = unknownHost ? "the host is unknown" : "nothing accepts connections there";
    }
    return new ZephException("cannot reach " + url + ": " + reason, failure);
  }

  private static Optional<JsonNode> json(InputStream in) throws IOException {
    try {
      return Optional.of(
          ApiJson.read(new String(in.readAllBytes(), StandardCharsets.UTF_8), JsonNode.class));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  public static String checked(String url) {
    try {
      URI parsed = new URI(url);
      if (("http".equals(parsed.getScheme()) || "https".equals(parsed.getScheme()))
          && parsed.getHost() != null
          && parsed.getPort() <= 0xffff
          && parsed.getUserInfo() == null
          && parsed.getQuery() == null
          && parsed.getFragment() == null) {
        return url;
      }
    } catch (URISyntaxException e) {
      // Refused below, without quoting a password that it may hold.
    }
    throw new InvalidInputException("a daemon's URL is http://HOST:PORT or https://HOST:PORT");
  }
}
