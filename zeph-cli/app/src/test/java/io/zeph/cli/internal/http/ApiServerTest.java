package io.zeph.cli.internal.http;

import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayInputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApiServerTest {
  private static final int LIMIT = 1000;
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  record Note(String text) {
    Note {
      ApiJson.require("text", text);
    }
  }

  private static final List<Route> ROUTES =
      List.of(
          Route.get("/health/ready", Access.OPEN, call -> call.reply(Map.of())),
          Route.post(
              "/notes", Access.to(ApiRole.LAUNCH), call -> call.reply(call.body(Note.class))),
          Route.get(
              "/owners/{owner}",
              Access.to(ApiRole.READ).orOwner(),
              call -> call.reply(new Note(call.path("owner")))),
          Route.get(
              "/bug",
              Access.OPEN,
              call -> {
                throw new IllegalStateException("private detail");
              }));

  @TempDir Path folder;
  private Path tokenFile;
  private ApiServer server;
  private String launcher;

  @BeforeEach
  void start() {
    tokenFile = folder.resolve("tokens.json");
    launcher = token("launcher", "--role", "launch");
    server = serve(0, null);
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void request_withoutValidToken_isUnauthenticated() throws Exception {
    assertFails(send("POST", "/notes", null, "{}"), 401, "unauthenticated");
    assertFails(send("POST", "/notes", launcher + "x", "{}"), 401, "unauthenticated");
    String storedHash = ApiJson.MAPPER.readTree(tokenFile.toFile()).at("/tokens/0/hash").asText();
    assertFails(send("POST", "/notes", storedHash, "{}"), 401, "unauthenticated");
  }

  @Test
  void close_whileARequestHangs_stopsAllTheSame() {
    CompletableFuture<Void> started = new CompletableFuture<>();
    Route hanging =
        Route.get(
            "/hang",
            Access.OPEN,
            call -> {
              started.complete(null);
              LockSupport.parkNanos(TimeUnit.MINUTES.toNanos(1));
            });
    HttpSettings settings =
        new HttpSettings(HttpSettings.LOOPBACK, 0, new TokenFile(tokenFile), null, LIMIT);
    ApiServer busy = ApiServer.start(settings, List.of(hanging), new SimpleMeterRegistry());
    HttpRequest request = HttpRequest.newBuilder(URI.create(busy.url() + "/hang")).build();
    var unused = HTTP.sendAsync(request, HttpResponse.BodyHandlers.discarding());
    started.join();

    busy.close();

    assertThatThrownBy(() -> HTTP.send(request, HttpResponse.BodyHandlers.discarding()))
        .isInstanceOf(ConnectException.class);
  }

  @Test
  void roles_includeNoOther() throws Exception {
    assertFails(
        send("POST", "/notes", token("other", "--role", "read,admin"), "{}"), 403, "forbidden");
    assertFails(send("GET", "/owners/a", launcher, ""), 403, "forbidden");
    assertThat(send("POST", "/notes", launcher, "{\"text\":\"é\"}").body()).contains("é");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"a/b", ".", "..", "~..", "~", "%2E%2E", "50% + $1", "a%2Fb", "Zoë;x?y#z", "a\\b"})
  void ownerToken_anyId_opensThatOwnerAlone(String owner) {
    ApiClient client = new ApiClient(server.url(), token("mine", "--owner", owner), null);

    // As a browser or a proxy would pass it on.
    String path =
        URI.create(ApiClient.path("/owners/{owner}", owner).replace("%2E", "."))
            .normalize()
            .toString();

    assertThat(client.get(path).get("text").asText()).isEqualTo(owner);
    assertThatThrownBy(() -> client.get("/owners/a")).hasMessageContaining("forbidden");
    assertThatThrownBy(() -> client.send("POST", "/notes", new Note("")))
        .hasMessageContaining("forbidden");
  }

  @Test
  void path_withTrailingSlash_matchesNoRoute() throws Exception {
    String mine = token("mine", "--owner", "ann");

    assertThat(send("GET", "/owners/ann", mine, "").statusCode()).isEqualTo(200);
    assertFails(send("GET", "/owners/ann/", mine, ""), 404, "not_found");
  }

  @Test
  void tokenFile_full_refusesAnotherTokenAndStillAdmits() throws Exception {
    ObjectNode content = (ObjectNode) ApiJson.MAPPER.readTree(tokenFile.toFile());
    ObjectNode filler = content.withArray("tokens").addObject();
    filler.putObject("caller").put("name", "first").putArray("roles").add("read");
    filler.put("hash", "a".repeat(16 << 20));
    ObjectNode last = filler.deepCopy().put("hash", "");
    last.withObject("caller").put("name", "last");
    content.withArray("tokens").add(last);
    last.put("hash", "b".repeat((32 << 20) - 10 - content.toPrettyString().length()));
    Files.writeString(tokenFile, content.toPrettyString());
    long size = Files.size(tokenFile);

    zeph("token", "create", "--file", tokenFile, "--name", "more", "--role", "read")
        .failed(2, "would grow past 32 MiB");

    assertThat(tokenFile).hasSize(size);
    assertThat(send("POST", "/notes", launcher, "{\"text\":\"\"}").statusCode()).isEqualTo(200);

    // Release 0.1.0 did write that token.
    Files.writeString(tokenFile, " ".repeat(200), StandardOpenOption.APPEND);
    assertThat(send("POST", "/notes", launcher, "{\"text\":\"\"}").statusCode()).isEqualTo(200);
    zeph("token", "revoke", "--file", tokenFile, "--name", "last").succeeded();
  }

  @Test
  void revoke_takesEffectAtTheNextRequest() throws Exception {
    assertThat(send("POST", "/notes", launcher, "{\"text\":\"\"}").statusCode()).isEqualTo(200);

    zeph("token", "revoke", "--file", tokenFile, "--name", "launcher").succeeded();

    assertFails(send("POST", "/notes", launcher, "{}"), 401, "unauthenticated");
    zeph("token", "revoke", "--file", tokenFile, "--name", "launcher")
        .failed(2, "no token is named");
  }

  @Test
  void tokenFile_holdsNoTokenAndIsPrivate() throws Exception {
    assertThat(Files.readString(tokenFile)).doesNotContain(launcher.substring(5));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(tokenFile)))
        .isEqualTo("rw-------");
    assertThat(zeph("token", "list", "--file", tokenFile, "--format", "jsonl").succeeded())
        .isEqualTo("{\"name\":\"launcher\",\"roles\":[\"launch\"]}\n");
    zeph("token", "create", "--file", tokenFile, "--name", "x", "--owner", "a", "--role", "read")
        .failed(2, "exclusive");
  }

  @Test
  void tokenFile_newerVersion_admitsNobody() throws Exception {
    Files.writeString(
        tokenFile, Files.readString(tokenFile).replace("\"version\" : 1", "\"version\" : 22"));

    assertFails(send("POST", "/notes", launcher, "{}"), 503, "unavailable");
    zeph("token", "list", "--file", tokenFile).failed(2, "format version 22");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "[]",
        "{",
        "{}",
        "{\"text\":[]}",
        "{\"text\":\"\",\"x\":1}",
        "{\"text\":\"\"} 1",
        "{\"text\":\"\",\"text\":\"\"}"
      })
  void body_malformed_isRefused(String body) throws Exception {
    assertFails(send("POST", "/notes", launcher, body), 400, "malformed_request");
  }

  @Test
  void request_oversized_isRefused() throws Exception {
    String large = "x".repeat(LIMIT + 1);
    BodyPublisher chunked =
        BodyPublishers.ofInputStream(
            () -> new ByteArrayInputStream(large.getBytes(StandardCharsets.UTF_8)));

    assertFails(send("POST", "/notes", launcher, large), 413, "request_too_large");
    assertFails(send("POST", "/notes", launcher, chunked), 413, "request_too_large");
    assertFails(send("GET", "/bug", large.repeat(20), ""), 431, "request_too_large");
  }

  @Test
  void otherFailures_haveCodesAndNoDetails() throws Exception {
    assertFails(send("GET", "/nothing", null, ""), 404, "not_found");
    assertFails(send("PUT", "/notes", launcher, ""), 405, "method_not_allowed");
    assertFails(send("GET", "/owners/%00", launcher, ""), 400, "malformed_request");
    HttpResponse<String> bug = send("GET", "/bug", null, "");
    assertFails(bug, 500, "internal_error");
    assertThat(bug.body()).doesNotContain("private detail");
  }

  @Test
  void tls_needsTheRightAuthority() throws Exception {
    HttpSettings.Certified mine = SelfSigned.write(folder, "mine");
    HttpSettings.Certified other = SelfSigned.write(folder, "other");
    try (ApiServer secure = serve(0, mine)) {
      assertThat(secure.url()).startsWith("https://127.0.0.1:");
      zeph("health", "--url", secure.url(), "--ca-file", mine.certificate()).succeeded();
      zeph("health", "--url", secure.url(), "--ca-file", other.certificate())
          .failed(1, "TLS failed");
    }
    assertThatThrownBy(() -> serve(0, new HttpSettings.Certified(mine.certificate(), other.key())))
        .hasMessageContaining("is not the key of");
  }

  @Test
  void start_portTaken_namesTheAddress() {
    int port = URI.create(server.url()).getPort();

    assertThatThrownBy(() -> serve(port, null))
        .hasMessageContaining("cannot listen on 127.0.0.1:" + port);
  }

  @Test
  void health_stoppedDaemon_namesIt() {
    String url = server.url();
    server.close();

    zeph("health", "--url", url).failed(1, "cannot reach " + url);
    zeph("health", "--url", "127.0.0.1").failed(2, "http://HOST:PORT");
  }

  private ApiServer serve(int port, HttpSettings.Certified tls) {
    HttpSettings settings =
        new HttpSettings(HttpSettings.LOOPBACK, port, new TokenFile(tokenFile), tls, LIMIT);
    return ApiServer.start(settings, ROUTES, new SimpleMeterRegistry());
  }

  private String token(String name, String option, String value) {
    return zeph("token", "create", "--file", tokenFile, "--name", name, option, value)
        .succeeded()
        .strip();
  }

  private HttpResponse<String> send(String method, String path, String token, String body)
      throws Exception {
    return send(method, path, token, BodyPublishers.ofString(body));
  }

  private HttpResponse<String> send(String method, String path, String token, BodyPublisher body)
      throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(server.url() + path)).method(method, body);
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  private static void assertFails(HttpResponse<String> response, int status, String code) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    assertThat(ApiJson.read(response.body(), JsonNode.class).path("code").asText()).isEqualTo(code);
  }
}
