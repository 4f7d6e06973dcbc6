package io.zeph.cli.internal.daemon;

import static io.zeph.cli.internal.daemon.Polling.await;
import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.controller.ControllerDaemon;
import io.zeph.cli.internal.controller.ControllerSettings;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.Route;
import io.zeph.controller.ControllerKeyStore;
import io.zeph.reader.HistoryReader;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Credentials;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedTrial.class)
@Timeout(180)
class ControllerApiTest {
  private static final Path POLICY = Trial.EXAMPLE.resolve("policy.yaml");
  private static final List<Route> GUARDED =
      ControllerDaemon.routes(null, null, null, null).stream()
          .filter(route -> route.path().startsWith("/v1/"))
          .toList();

  private final Trial trial;

  ControllerApiTest(Trial trial) {
    this.trial = trial;
  }

  @Test
  void ownerToken_onEveryRoute_neitherSeesNorChangesAnother() {
    trial.addOwner("first", "LiveMeter");
    trial.addOwner("second", "LiveMeter");
    run("second", "policy", "set", "second", "second-meter", POLICY).succeeded();
    ApiClient first = trial.client("controller", "first");

    for (Route route : GUARDED) {
      for (String owner : List.of("second", "nobody")) {
        assertThatThrownBy(() -> call(first, route, owner, "second-meter"))
            .hasMessageContaining("(forbidden)");
      }
      if (route.path().contains("{stream}")) {
        assertThatThrownBy(() -> call(first, route, "first", "second-meter"))
            .hasMessage("there is no stream 'second-meter'");
      }
    }
    run(
            "first",
            "stream",
            "enrol",
            "first",
            "second-meter",
            "--schema",
            "LiveMeter",
            "--out",
            trial.file("taken"))
        .failed(2, "is taken");
    assertThat(run("second", "policy", "show", "second", "second-meter").succeeded())
        .contains("aggr");
  }

  @Test
  void auditTrail_isExportedByItsOwnerOrAReader_andVerifiedOffline() {
    trial.addOwner("audited", "LiveMeter");
    Path earlier = trial.file("earlier.jsonl");
    Path later = trial.file("later.jsonl");
    Path issuer = trial.file("issuer/issuer.crt");
    run("audited", "audit", "export", "audited", "--out", earlier).succeeded();
    run("audited", "policy", "set", "audited", "audited-meter", POLICY).succeeded();
    run("read", "audit", "export", "audited", "--out", later).succeeded();

    assertThat(
            Ran.zeph(
                    "audit",
                    "verify",
                    later,
                    "--issuer",
                    issuer,
                    "--revocations",
                    trial.file("issuer/issuer.crl"),
                    "--since",
                    earlier)
                .succeeded())
        .contains("2 entries of audited in zeph", "all 1 entries");
    Ran.zeph("audit", "verify", earlier, "--issuer", issuer, "--since", later)
        .failed(2, "earlier.jsonl", "swapped");
    run("read", "audit", "export", "audited", "--out", earlier).failed(2, "exists already");
    run("read", "audit", "export", "nobody", "--out", trial.file("none")).failed(2, "no owner");
    SmallFiles.replace(
        later,
        SmallFiles.read(later).replace("policy_set", "policy_withdrawn"),
        SmallFiles.Readers.OWNER);
    Ran.zeph("audit", "verify", later, "--issuer", issuer)
        .failed(2, "later.jsonl: line 3", "altered");
  }

  @Test
  void sessionFromALink_getsNoCredentialsDeviceOrPass_butSeesThePasses() throws Exception {
    trial.addOwner("linked", "LiveMeter");
    ApiClient token = trial.client("controller", "linked");
    String stream = "/v1/owners/linked/streams/linked-meter";
    String key = HistoryReader.publicKey(HistoryReader.newKey());
    token.send("POST", stream + "/passes", Map.of("key", key));
    String code = token.send("POST", "/session/codes", null).path("code").asText();
    HttpResponse<String> signedIn = browse("POST /session", "Authorization", "Bearer " + code);
    String[] session = {
      "Cookie",
      signedIn.headers().firstValue("Set-Cookie").orElseThrow().split(";", -1)[0],
      "Zeph-CSRF",
      ApiJson.read(signedIn.body(), JsonNode.class).path("csrf_token").asText()
    };

    for (String secret :
        List.of(
            "GET " + stream + "/credentials",
            "POST " + stream + "/devices",
            "POST " + stream + "/passes",
            "POST /v1/owners/linked/streams",
            "POST /v1/backups")) {
      HttpResponse<String> response = browse(secret, session);
      assertThat(response.statusCode()).as(secret).isEqualTo(403);
      assertThat(response.body()).contains("a session gets no secrets");
    }
    assertThat(browse("GET " + stream + "/passes", session).body()).contains(key, "expires_at");
  }

  private HttpResponse<String> browse(String methodAndPath, String... headers) throws Exception {
    String[] parts = methodAndPath.split(" ", -1);
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(trial.url("controller") + parts[1]))
            .method(parts[0], HttpRequest.BodyPublishers.noBody())
            .headers(headers)
            .build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
  }

  @Test
  void readToken_changesNothingAndGetsNoCredentials() throws IOException {
    trial.addOwner("watched", "LiveMeter");
    ApiClient reader = trial.client("controller", "read");

    for (Route route : GUARDED) {
      if (route.path().endsWith("/audit")) {
        try (InputStream trail =
            reader.open("GET", ApiClient.path(route.path(), "watched"), null)) {
          assertThat(SmallFiles.read(trail, "trail"))
              .contains("enrolled")
              .doesNotContain("zeph-credentials");
        }
      } else if (route.method().equals("GET") && !route.path().endsWith("credentials")) {
        assertThat(call(reader, route, "watched", "watched-meter").toString())
            .doesNotContain("zeph-credentials");
      } else {
        assertThatThrownBy(() -> call(reader, route, "watched", "watched-meter"))
            .hasMessageContaining("(forbidden)");
      }
    }
  }

  @Test
  void policy_isShownChangedAndWithdrawn() throws IOException {
    trial.addOwner("chooser", "LiveMeter");
    Path wrong =
        Files.writeString(
            trial.file("wrong-policy.yaml"), "privacyPolicy:\n  volts: {option: aggr}\n");

    run("chooser", "policy", "set", "chooser", "chooser-meter", POLICY).succeeded();
    run("chooser", "policy", "set", "chooser", "chooser-meter", wrong)
        .failed(2, "wrong-policy.yaml:2");
    assertThat(run("chooser", "policy", "show", "chooser", "chooser-meter").succeeded())
        .isEqualTo(Files.readString(POLICY));

    run("chooser", "policy", "withdraw", "chooser", "chooser-meter").succeeded();
    assertThat(run("chooser", "policy", "show", "chooser", "chooser-meter").err())
        .contains("nothing");
  }

  @Test
  void twoOptions_areSetAndShown() {
    Path example = Path.of("../../examples/smart-meter");
    run("admin", "controller", "register", example.resolve("schema.yaml")).succeeded();
    trial.addOwner("billed", "SmartMeter");
    run("billed", "policy", "set", "billed", "billed-meter", example.resolve("policy-both.yaml"))
        .succeeded();

    assertThat(run("billed", "policy", "show", "billed", "billed-meter").err())
        .contains("kwh as dp-aggregate, kwh as stream-aggregate");
  }

  @Test
  void budgetAndMetadata_areShown() {
    Path example = Path.of("../../examples/smart-meter");
    run("admin", "controller", "register", example.resolve("schema.yaml")).succeeded();
    trial.addOwner("noisy", "SmartMeter");
    run("noisy", "policy", "set", "noisy", "noisy-meter", example.resolve("policy-noisy.yaml"))
        .succeeded();
    run("noisy", "stream", "set-metadata", "noisy", "noisy-meter", "--metadata", "tariff=ToU")
        .succeeded();

    assertThat(
            run(
                    "noisy",
                    "owner",
                    "budget",
                    "noisy",
                    "--at",
                    "2024-03-01T12:00:00Z",
                    "--format",
                    "jsonl")
                .succeeded())
        .contains("\"period_start\":\"2024-03-01T00:00:00Z\"", "\"remaining\":1.0");
    assertThat(run("noisy", "stream", "list", "noisy").succeeded()).contains("ToU");
    run("noisy", "owner", "budget", "noisy", "--at", "noon").failed(2, "write a time");
  }

  @Test
  void replaceDevice_handsOutAnotherSecret() throws IOException {
    trial.addOwner("replacer", "LiveMeter");
    Path next = trial.file("replacer.next");
    Path again = trial.file("replacer.again");

    run("replacer", "stream", "replace-device", "replacer", "replacer-meter", "--out", next)
        .succeeded();
    run("replacer", "stream", "replace-device", "replacer", "replacer-meter", "--out", next)
        .failed(2, "exists already");
    run("replacer", "stream", "credentials", "replacer", "replacer-meter", "--out", again)
        .succeeded();

    Credentials old = Credentials.fromText(Files.readString(trial.file("replacer.credentials")));
    assertThat(Credentials.fromText(Files.readString(next)).master()).isNotEqualTo(old.master());
    assertThat(again).hasSameTextualContentAs(next);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(next)))
        .isEqualTo("rw-------");
  }

  @Test
  void erase_needsConsentAndEndsTheOwnersTokens() {
    trial.addOwner("leaver", "LiveMeter");
    run("leaver", "owner", "erase", "leaver").failed(2, "--yes");
    run("admin", "owner", "create", "leaver").failed(2, "exists already");

    run("leaver", "owner", "erase", "leaver", "--yes").succeeded();

    run("admin", "stream", "list", "leaver").failed(2, "no owner");
    run("admin", "owner", "create", "leaver").succeeded();
    run("leaver", "stream", "list", "leaver").failed(1, "unauthenticated");
  }

  /** A token without its owner is what an outage just after the removal's commit leaves. */
  @Test
  void repeatedRemoval_ofAnOwnerWhoIsGone_endsItsTokens() throws IOException {
    for (String owner : List.of("erased", "exported")) {
      Path tokens = trial.file("controller/tokens.json");
      Files.writeString(
          trial.file("controller/" + owner + ".token"),
          zeph("token", "create", "--file", tokens, "--name", owner, "--owner", owner).succeeded());
      run(owner, "stream", "list", owner).failed(2, "no owner");
    }
    Map<String, String> pem = Map.of("pem", Files.readString(trial.file("service.crt")));

    run("admin", "owner", "erase", "erased", "--yes").failed(2, "no owner");
    assertThatThrownBy(
            () ->
                trial.client("controller", "admin").send("POST", "/v1/owners/exported/export", pem))
        .isInstanceOf(ZephException.class);

    for (String owner : List.of("erased", "exported")) {
      run("admin", "owner", "create", owner).succeeded();
      run(owner, "stream", "list", owner).failed(1, "unauthenticated");
    }
  }

  @Test
  void revocation_reachesARunningController() {
    trial.addOwner("revoked", "LiveMeter");
    ApiClient client = trial.client("controller", "read");
    assertThat(client.get("/v1/owners/revoked").get("certified").asBoolean()).isTrue();

    zeph("issuer", "revoke", "--dir", trial.file("issuer"), "--role", "owner", "--name", "revoked")
        .succeeded();

    await().until(() -> !client.get("/v1/owners/revoked").get("certified").asBoolean());
    run(
            "revoked",
            "stream",
            "enrol",
            "revoked",
            "more",
            "--schema",
            "LiveMeter",
            "--out",
            trial.file("more"))
        .failed(2, "revoked");
  }

  /** Stands in for a KMS that cannot be reached. */
  public static final class OfflineKeyStore implements ControllerKeyStore {
    @Override
    public byte[] wrap(String keyId, byte[] key) {
      throw new ZephException("the KMS is offline");
    }

    @Override
    public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
      throw new ZephException("the KMS is offline");
    }
  }

  @Test
  void keyStoreClass_takesThePlaceOfTheKeyFile() throws IOException {
    Path config = trial.configWith("controller", trial.kafka("controller"));
    String sample = Files.readString(config);
    Files.writeString(config, sample.replaceAll("file: .*", "class: java.lang.String"));
    zeph("controller", "--config", config).failed(2, "keyStore.class");

    Files.writeString(
        config,
        sample.replace("file: controller/ledger.key", "class: " + OfflineKeyStore.class.getName()));
    try (Daemon daemon = new Daemon()) {
      zeph(
              "owner",
              "create",
              "guarded",
              "--url",
              start(daemon, config),
              "--token-file",
              trial.file("controller/admin.token"))
          .failed(1, "the KMS is offline");
    }
  }

  private static String start(Daemon daemon, Path config) {
    return ControllerDaemon.start(
            daemon, Settings.load(config, "UNUSED", Map.of(), ControllerSettings.KEYS))
        .url();
  }

  private Ran run(String token, Object... args) {
    return trial.on("controller", token, args);
  }

  /** With a well-formed body, so that only the access checks can refuse. */
  private static JsonNode call(ApiClient client, Route route, String owner, String stream) {
    Object body = null;
    if (route.method().equals("PUT") || route.method().equals("POST")) {
      body =
          route.path().endsWith("policy")
              ? Map.of("yaml", "privacyPolicy: {}")
              : route.path().endsWith("metadata") ? Map.of("metadata", Map.of()) : Map.of();
    }
    if (route.path().endsWith("{attribute}")) {
      body = Map.of("option", "private");
    }
    body =
        switch (route.path().substring(route.path().lastIndexOf('/') + 1)) {
          case "passes" -> Map.of("key", "any");
          case "deletions" -> Map.of("from", "2024-01-01", "until", "2024-01-02");
          case "roll-ups" ->
              Map.of("from", "2024-01-01", "until", "2024-01-02", "resolution", "1h");
          default -> body;
        };
    return client.send(route.method(), ApiClient.path(route.path(), owner, stream, "watts"), body);
  }
}
