package io.zeph.cli.internal.oidc;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.zeph.cli.internal.http.ApiJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** A provider on loopback that signs whatever a test asks for, which a real one would not. */
public final class SigningProvider implements AutoCloseable {
  private final HttpServer server;
  private final AtomicInteger keyFetches = new AtomicInteger();
  private volatile ECKey key = newKey();

  public SigningProvider() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    answer(
        "/.well-known/openid-configuration",
        request ->
            ApiJson.write(
                Map.of(
                    "issuer", issuer().toString(),
                    "jwks_uri", issuer() + "/keys",
                    "authorization_endpoint", issuer() + "/authorize",
                    "token_endpoint", issuer() + "/token",
                    "subject_types_supported", List.of("public"))));
    answer(
        "/keys",
        request -> {
          keyFetches.incrementAndGet();
          return new JWKSet(key).toString();
        });
    server.start();
  }

  public URI issuer() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** The claims of a good token, which lasts an hour. */
  public JWTClaimsSet.Builder claims(String subject, String audience) {
    return new JWTClaimsSet.Builder()
        .issuer(issuer().toString())
        .subject(subject)
        .audience(audience)
        .issueTime(inSeconds(0))
        .expirationTime(inSeconds(3600));
  }

  public static Date inSeconds(long seconds) {
    return Date.from(Instant.now().plusSeconds(seconds));
  }

  public String sign(JWTClaimsSet.Builder claims) {
    return sign(claims, key);
  }

  public String signWithUnknownKey(JWTClaimsSet.Builder claims) {
    return sign(claims, newKey());
  }

  /** Replaces the signing key. */
  public void rotate() {
    key = newKey();
  }

  public int keyFetches() {
    return keyFetches.get();
  }

  /** Answers a path with the JSON that a function makes of the request's body. */
  public void answer(String path, UnaryOperator<String> json) {
    server.createContext(path, exchange -> send(exchange, json));
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private static void send(HttpExchange exchange, UnaryOperator<String> json) throws IOException {
    try (exchange) {
      String request = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
      byte[] body = json.apply(request).getBytes(StandardCharsets.UTF_8);
      exchange.getResponseHeaders().add("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private static String sign(JWTClaimsSet.Builder claims, ECKey key) {
    SignedJWT jwt =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.ES256).keyID(key.getKeyID()).build(),
            claims.build());
    try {
      jwt.sign(new ECDSASigner(key));
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
    return jwt.serialize();
  }

  private static ECKey newKey() {
    try {
      return new ECKeyGenerator(Curve.P_256).keyIDFromThumbprint(true).generate();
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
  }
}
