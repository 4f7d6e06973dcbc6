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
import io.zeph.cli.internal.identity.RunningIssuer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.producer.DeviceIdentity;
import io.zeph.shared.internal.message.Credentials;
import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A controller of its own with the issuer service, and an enroller that tries what it can. */
@ExtendWith(SharedTrial.class)
@Timeout(180)
class EnrolmentApiTest {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Issuer MAKER = authority();
  private static final Daemon DAEMON = new Daemon();
  private static final String SCHEMA =
      """
      name: %s
      tick: 10s
      streamPolicyOptions: [{name: aggr, option: aggregate, clients: [3], window: [10s]}]
      streamAttributes:
        - {name: watts, type: integer, min: 0, max: 9}
      """;

  @TempDir static Path folder;
  private static RunningIssuer issuer;
  private static Trial trial;
  private static String url;
  private static ApiClient enroller;
  private static ApiClient admin;
  private static String recalled;

  @BeforeAll
  static void start(Trial shared) throws IOException {
    trial = shared;
    Files.copy(
        trial.file("issuer/issuer.key"),
        Files.createDirectory(folder.resolve("issuer")).resolve("issuer.key"));
    issuer = new RunningIssuer(folder);
    recalled = certify(MAKER, DeviceIdentity.generate(), "recalled");
    BigInteger serial = Trust.parseUnverified(Pem.decodeCertificate(recalled)).serial();
    Files.writeString(
        folder.resolve("makers.pem"),
        Pem.encodeCertificate(MAKER.certificate())
            + Pem.encodeCrl(MAKER.revocationList(List.of(serial), days(0), days(0))));
    Files.copy(
        Trial.EXAMPLE.resolve("policy.yaml"),
        Files.createDirectory(folder.resolve("policies")).resolve("totals.yaml"));
    Map<String, String> variables =
        Map.of(
            "T_KEY_STORE_FILE", folder.resolve("ledger.key").toString(),
            "T_ISSUER_URL", issuer.url,
            "T_ISSUER_TOKEN_FILE", issuer.tokenFile.toString(),
            "T_ISSUER_POLL_INTERVAL", "1s",
            "T_ENROLMENT_MAKERS", folder.resolve("makers.pem").toString(),
            "T_ENROLMENT_POLICIES", folder.resolve("policies").toString());
    Path config = trial.configWith("controller", trial.kafka("controller"));
    url =
        ControllerDaemon.start(
                DAEMON, Settings.load(config, "T", variables, ControllerSettings.KEYS))
            .url();
    enroller = new ApiClient(url, token("enrol"), null);
    admin = new ApiClient(url, token("admin"), null);
    register(SCHEMA.formatted("Enrolled"));
  }

  @AfterAll
  static void stop() {
    DAEMON.close();
    issuer.close();
  }

  @Test
  void signUp_givesTheDeviceAloneItsCredentials_andARepeatCreatesNothing() {
    DeviceIdentity device = DeviceIdentity.generate();
    Map<String, String> stream = stream("once", "once-1", certify(MAKER, device, "once-1"));
    stream.put("policy", "totals");
    JsonNode added = post("owners", "once", "once", "");
    assertThat(codes(added)).containsExactly("", "", "invalid_input");
    assertThat(added.get(1)).isEqualTo(added.get(0));
    assertThat(post("streams", stream).at("/0/error/message").asText()).contains("no certificate");

    signUp("once");
    JsonNode expires = admin.get("/v1/owners/once").get("certificate_expires");
    JsonNode first = post("streams", stream);
    admin.send("DELETE", "/v1/owners/once/streams/once-1/policy", null);
    signUp("once");
    JsonNode second = post("streams", stream);

    String secret =
        admin.get("/v1/owners/once/streams/once-1/credentials").get("credentials").asText();
    for (JsonNode results : List.of(first, second)) {
      assertThat(results.toString()).doesNotContain("zeph-credentials:");
      assertThat(unseal(device, results.get(0), "once")).isEqualTo(secret);
    }
    assertThat(admin.get("/v1/owners/once").get("certificate_expires")).isEqualTo(expires);
    JsonNode policy = admin.get("/v1/owners/once/streams/once-1/policy");
    assertThat(policy.get("choices")).as("the withdrawal stands").isEmpty();
    assertThat(policy.at("/earlier_choices/0/option").asText()).isEqualTo("aggr");
  }

  @Test
  void enroller_isForbiddenEveryOtherRoute() {
    signUp("seen");
    for (Route route : ControllerDaemon.routes(null, null, null, null)) {
      if (route.path().startsWith("/v1/") && !route.path().startsWith("/v1/enrolment/")) {
        String path = route.path().replaceAll("\\{\\w+}", "seen");
        assertThatThrownBy(() -> enroller.send(route.method(), path, null))
            .hasMessageContaining("(forbidden)");
      }
    }
  }

  @Test
  void enroller_withAKeyOrAPolicyOfItsOwn_getsNothing() {
    signUp("victim", "accomplice");
    DeviceIdentity own = DeviceIdentity.generate();
    String genuine = certify(MAKER, DeviceIdentity.generate(), "victim-1");
    post("streams", stream("victim", "victim-1", genuine));
    admin.send("POST", "/v1/owners/victim/streams", Map.of("id", "keyless", "schema", "Enrolled"));
    PublicKeys weak = new PublicKeys(Bytes.of(new byte[32]), Bytes.of(new byte[32]));

    JsonNode results =
        post(
            "streams",
            stream("victim", "new", certify(authority(), own, "new")),
            stream("victim", "new", certify(MAKER, own, "its-own-meter")),
            stream(
                "victim", "new", byMaker(Role.OWNER, PrivateKeys.generate(RANDOM).publicKeys(), 9)),
            stream(
                "victim",
                "new",
                byMaker(Role.DEVICE, PrivateKeys.generate(RANDOM).publicKeys(), -1)),
            stream("victim", "new", byMaker(Role.DEVICE, weak, 9)),
            stream("victim", "recalled", recalled),
            stream("victim", "victim-1", certify(MAKER, own, "victim-1")),
            stream("victim", "keyless", certify(MAKER, own, "keyless")),
            stream("accomplice", "victim-1", genuine),
            stream("invented", "new", certify(MAKER, own, "new")));

    String untrusted = "untrusted_device";
    assertThat(codes(results))
        .containsExactly(
            untrusted,
            untrusted,
            untrusted,
            untrusted,
            untrusted,
            untrusted,
            "conflict",
            "conflict",
            "conflict",
            "not_found");
    assertThat(codes(post("upgrades", "keyless", "none"))).containsExactly(untrusted, "not_found");
    Map<String, String> open = stream("victim", "new", certify(MAKER, own, "new"));
    open.put("policy", "privacyPolicy: {watts: {option: public}}");
    assertThatThrownBy(() -> post("streams", open)).hasMessageContaining("(forbidden)");
    assertThat(admin.get("/v1/owners/victim").get("streams")).hasSize(2);
    assertThat(admin.get("/v1/owners/victim/streams/victim-1/policy").get("choices")).isEmpty();
  }

  @Test
  void certificates_needTheOwnersOwnToken() {
    JsonNode added = post("owners", "wary", "other");
    String nonce = added.at("/0/nonce").asText();

    JsonNode results =
        post(
            "certificates",
            Map.of("name", "wary", "id_token", issuer.idToken("other", "other", nonce)),
            Map.of("name", "absent", "id_token", "x"),
            Map.of("name", "other", "id_token", issuer.idToken("wary", "wary", nonce)),
            Map.of(
                "name",
                "wary",
                "certificate",
                Pem.encodeCertificate(
                    MAKER.issue(added.at("/0/request").asText(), Role.OWNER, days(0), days(9)))));

    assertThat(codes(results))
        .containsExactly("invalid_input", "not_found", "invalid_token", "invalid_input");
    assertThat(post("owners", "wary", "other").findValuesAsText("certified")).containsOnly("false");
    assertThatThrownBy(() -> post("owners", Collections.nCopies(1001, "many").toArray()))
        .hasMessageContaining("(batch_too_large)");
    assertThatThrownBy(() -> post("certificates", Map.of("name", "wary")))
        .hasMessageContaining("items.0: give either");
    assertThatThrownBy(
            () ->
                trial
                    .client("controller", "enrol")
                    .send(
                        "POST",
                        "/v1/enrolment/certificates",
                        Map.of("items", List.of(Map.of("name", unsigned(), "id_token", "x")))))
        .hasMessageContaining("(issuer_unavailable)");
  }

  @Test
  void upgrade_movesEachDeviceOnce_andNeverToAReplacedOrRevokedKey() throws IOException {
    register(SCHEMA.formatted("Upgraded"));
    signUp("fleet");
    DeviceIdentity kept = DeviceIdentity.generate();
    DeviceIdentity successor = DeviceIdentity.generate();
    Map<String, String> stolen =
        upgradable("stolen", certify(MAKER, DeviceIdentity.generate(), "stolen"));
    Path request =
        Files.writeString(
            folder.resolve("barred.csr"), DeviceIdentity.generate().certificateRequest("barred"));
    String barred = onIssuer("issue", "device", "barred", request).succeeded();
    assertThat(
            codes(
                post(
                    "streams",
                    upgradable("kept", certify(MAKER, kept, "kept")),
                    stolen,
                    upgradable("swapped", certify(MAKER, DeviceIdentity.generate(), "swapped")),
                    upgradable("barred", barred))))
        .containsOnly("");
    admin.send(
        "POST",
        "/v1/owners/fleet/streams/stolen/devices",
        Map.of("device", Map.of("per_event", true, "legacy_sdk", true)));
    Path swap = Files.writeString(folder.resolve("swap.crt"), certify(MAKER, successor, "swapped"));
    run(
            "stream",
            "replace-device",
            "fleet",
            "swapped",
            "--device-certificate",
            swap,
            "--out",
            folder.resolve("swap"))
        .succeeded();
    assertThat(Files.readString(folder.resolve("swap"))).startsWith("zeph-sealed-credentials:");
    onIssuer("revoke", "device", "barred").succeeded();
    await().until(() -> post("upgrades", "barred").toString().contains("revoked"));
    register(
        SCHEMA.formatted("Upgraded")
            + "  - {name: volts, type: integer, min: 0, max: 9, optional: true}\n");

    assertThatThrownBy(
            () ->
                enroller.send(
                    "POST",
                    "/v1/enrolment/upgrades",
                    Map.of("items", List.of("kept"), "from", "2999-01-01T00:00:00Z")))
        .hasMessageContaining("(forbidden)");
    JsonNode moved = post("upgrades", "kept", "swapped", "stolen", "barred");

    assertThat(codes(moved)).containsExactly("", "", "untrusted_device", "untrusted_device");
    assertThat(codes(post("streams", stolen))).containsExactly("conflict");
    String credentials = unseal(kept, moved.get(0), "fleet");
    assertThat(Credentials.fromText(credentials).schemaYaml()).contains("volts");
    assertThat(Credentials.fromText(unseal(successor, moved.get(1), "fleet")).epoch()).isEqualTo(2);

    Path out = folder.resolve("upgraded.jsonl");
    run("stream", "upgrade", "--schema", "Upgraded", "--out", out).failed(2, "1 of 4", "barred");

    List<JsonNode> lines =
        Files.readAllLines(out).stream().map(line -> ApiJson.read(line, JsonNode.class)).toList();
    assertThat(unseal(kept, lines.get(1), "fleet")).isEqualTo(credentials);
    Credentials keyless = Credentials.fromText(lines.get(2).get("credentials").asText());
    assertThat(keyless.schemaYaml()).contains("volts");
    assertThat(List.of(keyless.perEvent(), keyless.provesCounts())).containsExactly(true, false);
  }

  @Test
  void controller_unasked_renewsAndLearnsOfRevocations() throws IOException {
    String request = post("owners", "aging").at("/0/request").asText();
    String old =
        Pem.encodeCertificate(
            Issuer.fromPem(Files.readString(folder.resolve("issuer/issuer.key")), RANDOM)
                .issue(request, Role.OWNER, days(-300), days(65)));
    Map<String, String> proof = Map.of("name", "aging", "certificate", old);
    assertThat(codes(post("certificates", proof))).containsExactly("");
    await().until(() -> health().contains("1 owner(s) cannot be renewed"));

    SmallFiles.create(folder.resolve("issuer/issued/aging.crt"), old, SmallFiles.Readers.EVERYONE);

    await()
        .until(
            () ->
                Instant.parse(admin.get("/v1/owners/aging").get("certificate_expires").asText())
                    .isAfter(days(360)));
    await().until(() -> health().isEmpty());
    assertThat(Instant.parse(post("certificates", proof).at("/0/certificate_expires").asText()))
        .isAfter(days(360));
    onIssuer("revoke", "owner", "aging").succeeded();
    await().until(() -> !admin.get("/v1/owners/aging").get("certified").asBoolean());
  }

  @Test
  void owners_comeInPages_orAllAtOnceAsBefore() throws Exception {
    Object[] names = IntStream.range(0, 1000).mapToObj(i -> "paged +&é " + i).toArray();
    post("owners", names);
    post("owners", "paged last");
    List<String> whole = admin.get("/v1/owners").findValuesAsText("name");

    List<String> paged = new ArrayList<>();
    for (Optional<String> next = Optional.of("?limit=400"); next.isPresent(); ) {
      HttpResponse<String> page =
          HttpClient.newHttpClient()
              .send(
                  HttpRequest.newBuilder(URI.create(url + "/v1/owners" + next.get()))
                      .header("Authorization", "Bearer " + token("read"))
                      .build(),
                  HttpResponse.BodyHandlers.ofString());
      List<String> found = ApiJson.read(page.body(), JsonNode.class).findValuesAsText("name");
      assertThat(found).hasSizeBetween(1, 400);
      paged.addAll(found);
      next = page.headers().firstValue("Link").map(link -> link.substring(1, link.indexOf('>')));
    }

    assertThat(paged).hasSizeGreaterThan(1000).doesNotHaveDuplicates().isEqualTo(whole);
    assertThat(run("owner", "list", "--format", "jsonl").succeeded()).hasLineCount(whole.size());
    assertThatThrownBy(() -> admin.get("/v1/owners?limit=1001")).hasMessageContaining("1 to 1000");
  }

  /** An owner on the trial's controller, which has no issuer service. */
  private static String unsigned() {
    trial
        .client("controller", "enrol")
        .send("POST", "/v1/enrolment/owners", Map.of("items", List.of("unsigned")));
    return "unsigned";
  }

  private static void signUp(String... names) {
    Object[] proofs =
        post("owners", (Object[]) names)
            .valueStream()
            .map(
                owner -> {
                  String name = owner.get("name").asText();
                  return Map.of(
                      "name",
                      name,
                      "id_token",
                      issuer.idToken(name, name, owner.get("nonce").asText()));
                })
            .toArray();
    assertThat(codes(post("certificates", proofs))).containsOnly("");
  }

  private static JsonNode post(String what, Object... items) {
    return enroller
        .send("POST", "/v1/enrolment/" + what, Map.of("items", List.of(items)))
        .get("results");
  }

  private static List<String> codes(JsonNode results) {
    return results.valueStream().map(result -> result.at("/error/code").asText()).toList();
  }

  private static Map<String, String> stream(String owner, String id, String certificate) {
    return new HashMap<>(
        Map.of("owner", owner, "id", id, "schema", "Enrolled", "device_certificate", certificate));
  }

  private static Map<String, String> upgradable(String id, String certificate) {
    Map<String, String> stream = stream("fleet", id, certificate);
    stream.put("schema", "Upgraded");
    return stream;
  }

  private static String unseal(DeviceIdentity device, JsonNode result, String owner) {
    return device.unseal(
        result.get("sealed_credentials").asText(),
        SmallFiles.read(trial.file("issuer/issuer.crt")),
        owner);
  }

  private static Issuer authority() {
    return Issuer.create("maker", days(-9), days(9), RANDOM);
  }

  private static String certify(Issuer maker, DeviceIdentity device, String stream) {
    return Pem.encodeCertificate(
        maker.issue(device.certificateRequest(stream), Role.DEVICE, days(0), days(9)));
  }

  private static String byMaker(Role role, PublicKeys keys, int daysLeft) {
    return Pem.encodeCertificate(MAKER.issue(role, "new", keys, days(-2), days(daysLeft)));
  }

  private static Instant days(int count) {
    return Instant.now().plus(Duration.ofDays(count));
  }

  private static void register(String yaml) {
    admin.send("POST", "/v1/schemas", Map.of("yaml", yaml));
  }

  private static String health() {
    return admin.get("/health/ready").path("warning").asText();
  }

  private static String token(String role) {
    return SmallFiles.read(trial.file("controller/" + role + ".token")).strip();
  }

  private static Ran run(Object... words) {
    return zeph(
        Stream.concat(
                Stream.of(words),
                Stream.of("--url", url, "--token-file", trial.file("controller/admin.token")))
            .toArray());
  }

  private static Ran onIssuer(String command, String role, String name, Object... more) {
    return zeph(
        Stream.concat(
                Stream.of(
                    "issuer",
                    command,
                    "--dir",
                    folder.resolve("issuer"),
                    "--role",
                    role,
                    "--name",
                    name),
                Stream.of(more))
            .toArray());
  }
}
