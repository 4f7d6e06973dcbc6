package io.zeph.reader.internal;

import io.zeph.reader.HistoryTransport;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;

/**
 * Posts a request to any instance of the server, which passes it on. Messages are lines of Base64.
 */
public final class HttpExchange implements HistoryTransport {
  public static final String PATH = "/v1/history";

  private static final Duration TIMEOUT = Duration.ofSeconds(90);
  private static final int MAX_ERROR_LENGTH = 300;

  private final HttpClient client;
  private final String server;
  private final HttpRequest.Builder template;

  public HttpExchange(HttpClient client, URI server, String token) {
    this.client = client;
    this.server = server.toString().replaceAll("/+$", "");
    if (!token.matches("[!-~]+")) {
      throw new InvalidInputException("a token is one word, as zeph token create printed it");
    }
    try {
      this.template =
          HttpRequest.newBuilder(URI.create(this.server + PATH))
              .timeout(TIMEOUT)
              .header("Content-Type", "text/plain")
              .header("Authorization", "Bearer " + token);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("a server's URL is http://HOST:PORT or https://HOST:PORT");
    }
  }

  @Override
  public List<byte[]> exchange(byte[] request) {
    String body = Base64.getEncoder().encodeToString(request);
    try {
      HttpResponse<String> response =
          client.send(
              template.copy().POST(HttpRequest.BodyPublishers.ofString(body)).build(),
              HttpResponse.BodyHandlers.ofString());
      String text = response.body().strip();
      if (response.statusCode() != 200) {
        throw new ZephException(
            "%s answered with HTTP status %d: %s"
                .formatted(
                    server,
                    response.statusCode(),
                    text.substring(0, Math.min(text.length(), MAX_ERROR_LENGTH))));
      }
      return text.lines().map(Base64.getDecoder()::decode).toList();
    } catch (IllegalArgumentException e) {
      throw new ZephException(server + " did not answer as a Zeph server");
    } catch (IOException e) {
      throw new ZephException("cannot reach " + server + ": " + e, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ZephException("interrupted while waiting for " + server, e);
    }
  }
}
