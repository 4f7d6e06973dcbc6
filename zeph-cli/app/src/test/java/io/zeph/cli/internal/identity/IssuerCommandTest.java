package io.zeph.cli.internal.identity;

import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.KeyFile;
import io.zeph.cli.internal.daemon.Ran;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IssuerCommandTest {
  @TempDir Path folder;
  private Path issuer;

  @BeforeEach
  void createIssuer() {
    issuer = folder.resolve("issuer");
    zeph("issuer", "create", "--dir", issuer, "--name", "Test issuer").succeeded();
  }

  @Test
  void issue_certifiesTheKeyFile() throws Exception {
    Path certificate = issue(request("a"), "service", "stats").into(folder.resolve("a.crt"));

    Identity identity =
        verify(issuer.resolve("issuer.crt"), issuer.resolve("issuer.crl"), certificate);

    assertThat(identity.name()).isEqualTo("stats");
    assertThat(identity.keys())
        .isEqualTo(PrivateKeys.fromSeed(KeyFile.read(folder.resolve("a.key"))).publicKeys());
    for (Path secret : List.of(folder.resolve("a.key"), issuer.resolve("issuer.key"))) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)))
          .isEqualTo("rw-------");
    }
  }

  @Test
  void issue_otherRoleOrName_isRefused() {
    Path request = request("a");

    issue(request, "owner", "stats").failed(2, "a.csr", "role service");
    issue(request, "service", "other").failed(2, "a.csr", "name stats");
    issue(folder.resolve("a.key"), "service", "stats").failed(2, "a.key", "CERTIFICATE REQUEST");
  }

  @Test
  void issue_nameInUseWithOtherKeys_needsRevocationFirst() {
    issue(request("a"), "service", "stats").succeeded();
    Path second = request("b");

    issue(second, "service", "stats").failed(2, "revoke that first");
    revoke();
    issue(second, "service", "stats").succeeded();
  }

  @Test
  void move_hasTwoValidKeysAtMost_untilTheOldOneIsRevoked() throws Exception {
    Path old = issue(request("a"), "service", "stats").into(folder.resolve("a.crt"));
    Path moved = forStats("issue", "--replaces", old, request("b")).into(folder.resolve("b.crt"));
    forStats("issue", "--replaces", old, request("c")).failed(2, "revoke that first");

    forStats("revoke", "--keep", moved).succeeded();
    forStats("revoke", "--keep", old).failed(2, "to keep is revoked");

    Path pinned = issuer.resolve("issuer.crt");
    Path list = issuer.resolve("issuer.crl");
    assertThat(verify(pinned, list, moved).name()).isEqualTo("stats");
    assertThatThrownBy(() -> verify(pinned, list, old)).hasMessageContaining("revoked");
  }

  @Test
  void folderOfTheLastRelease_keepsItsNamesAndRevokedKeys() throws Exception {
    Path first = request("a");
    Path certificate = issue(first, "service", "stats").into(folder.resolve("a.crt"));
    Files.delete(issuer.resolve("issuer.db"));
    Files.copy(certificate, Files.createDirectory(issuer.resolve("issued")).resolve("1.crt"));

    issue(request("b"), "service", "stats").failed(2, "revoke that first");

    Files.copy(certificate, Files.createDirectory(issuer.resolve("revoked")).resolve("1.crt"));
    issue(first, "service", "stats").failed(2, "revoked");
    zeph("issuer", "crl", "--dir", issuer).succeeded();
    assertThatThrownBy(
            () -> verify(issuer.resolve("issuer.crt"), issuer.resolve("issuer.crl"), certificate))
        .hasMessageContaining("revoked");
  }

  @ParameterizedTest
  @ValueSource(strings = {"device", "sensor"})
  void issue_oneHardwareKeyUnderTwoNames_isRefused(String role) {
    Path key = folder.resolve("hardware.key");
    zeph("key", "create", key).succeeded();
    Function<String, Ran> certify =
        name ->
            issue(
                zeph("key", "request", "--role", role, "--name", name, key)
                    .into(folder.resolve("h.csr")),
                role,
                name);

    certify.apply("meter-1").succeeded();

    certify.apply("meter-2").failed(2, "certified for the stream meter-1");
    certify.apply("meter-1").succeeded();
  }

  @Test
  void batch_answersEachLine_andAgainWithTheSameCertificates() throws Exception {
    String lines =
        line("ada", "ada") + line("bob", "eve") + "\n" + line("ada", "ada") + line("cy", "cy");
    Path file = Files.writeString(folder.resolve("requests.jsonl"), lines);

    Ran first = batch(file);

    first.failed(2, "2 of 4 requests were refused", "line 2: the request is for the name eve");
    List<JsonNode> results =
        first.out().lines().map(each -> ApiJson.read(each, JsonNode.class)).toList();
    assertThat(results)
        .map(result -> result.at("/error/code").asText())
        .containsExactly("", "invalid_input", "conflict", "");
    Bytes last = Pem.decodeCertificate(results.get(3).get("certificate").asText());
    assertThat(
            Trust.of(Pem.decodeCertificate(Files.readString(issuer.resolve("issuer.crt"))))
                .verify(last, Role.OWNER, Instant.now())
                .name())
        .isEqualTo("cy");
    for (Charset charset : List.of(StandardCharsets.UTF_8, StandardCharsets.UTF_16LE)) {
      Files.writeString(file, "\uFEFF" + lines.replace("\n", "\r\n"), charset);
      assertThat(batch(file)).isEqualTo(first);
    }
    batch(Files.writeString(file, lines + "{\"name\": 3}")).failed(2, "requests.jsonl:6");
    batch(Files.writeString(file, lines + "-----BEGIN")).failed(2, "requests.jsonl:6", "not JSON");
  }

  private Ran batch(Path file) {
    return zeph("issuer", "batch", "--dir", issuer, "--role", "owner", file);
  }

  private static String line(String name, String requested) {
    String request =
        PrivateKeys.generate(new SecureRandom()).certificateRequestPem(Role.OWNER, requested);
    return ApiJson.write(Map.of("name", name, "request", request)) + "\n";
  }

  @Test
  void revoke_coversRenewalsAndBarsTheKeys() throws Exception {
    Path request = request("a");
    Path first = issue(request, "service", "stats").into(folder.resolve("first.crt"));
    Path second =
        zeph("issuer", "renew", "--dir", issuer, "--days", 700, first)
            .into(folder.resolve("second.crt"));
    Path pinned = issuer.resolve("issuer.crt");
    Path list = issuer.resolve("issuer.crl");
    assertThat(verify(pinned, list, second).notAfter())
        .isAfter(verify(pinned, list, first).notAfter());

    revoke();
    zeph("issuer", "crl", "--dir", issuer).succeeded();

    for (Path certificate : List.of(first, second)) {
      assertThatThrownBy(() -> verify(pinned, list, certificate)).hasMessageContaining("revoked");
    }
    zeph("issuer", "renew", "--dir", issuer, second).failed(2, "revoked");
    issue(request, "service", "stats").failed(2, "revoked");
  }

  @Test
  void renew_anotherIssuersCertificate_isRefused() {
    Path certificate = issue(request("a"), "service", "stats").into(folder.resolve("a.crt"));
    zeph("issuer", "create", "--dir", folder.resolve("other"), "--name", "Test issuer").succeeded();

    zeph("issuer", "renew", "--dir", folder.resolve("other"), certificate)
        .failed(2, "did not issue");
  }

  @Test
  void create_neverOverwritesAKey() throws Exception {
    request("a");
    String key = Files.readString(folder.resolve("a.key"));

    zeph("key", "create", folder.resolve("a.key")).failed(2, "exists already");
    zeph("issuer", "create", "--dir", issuer, "--name", "Again").failed(2, "exists already");

    assertThat(folder.resolve("a.key")).hasContent(key);
    Files.writeString(folder.resolve("a.key"), key.replace("-v1:", "-v2:"));
    assertThatThrownBy(() -> KeyFile.read(folder.resolve("a.key")))
        .hasMessageContaining("format version 2");
  }

  private Path request(String file) {
    Path key = folder.resolve(file + ".key");
    zeph("key", "create", key).succeeded();
    return zeph("key", "request", "--role", "service", "--name", "stats", key)
        .into(folder.resolve(file + ".csr"));
  }

  private Ran issue(Path request, String role, String name) {
    return zeph("issuer", "issue", "--dir", issuer, "--role", role, "--name", name, request);
  }

  private void revoke() {
    forStats("revoke").succeeded();
  }

  private Ran forStats(String command, Object... more) {
    Stream<Object> common =
        Stream.of("issuer", command, "--dir", issuer, "--role", "service", "--name", "stats");
    return zeph(Stream.concat(common, Arrays.stream(more)).toArray());
  }

  private static Identity verify(Path pinned, Path list, Path certificate) throws Exception {
    Trust trust = Trust.of(Pem.decodeCertificate(Files.readString(pinned)));
    if (list != null) {
      trust = trust.withRevocations(Pem.decodeCrls(Files.readString(list)).get(0));
    }
    return trust.verify(
        Pem.decodeCertificate(Files.readString(certificate)), Role.SERVICE, Instant.now());
  }
}
