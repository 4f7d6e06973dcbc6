package io.zeph.party.internal.keys;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.shared.internal.text.TextFiles;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A real Vault on loopback, with TLS. A test that starts it is skipped unless it is on the path.
 */
public final class LocalVault implements AutoCloseable {
  private static final String ROOT = "root-token";
  private static final Pattern UNSEAL_KEY =
      Pattern.compile("Unseal Key: (\\S+)[\\s\\S]*Root Token");

  public final String url;
  public final Path caCertificate;
  private final Process process;
  private final VaultClient admin;
  private final String unsealKey;

  /** Its policy {@code zeph} is the one that operators are given. */
  public LocalVault(Path folder) throws IOException {
    Optional<Path> program =
        Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
            .map(entry -> Path.of(entry, "vault"))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(program.isPresent(), "Vault is not installed");
    String address;
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      address = "127.0.0.1:" + probe.getLocalPort();
    }
    url = "https://" + address;
    caCertificate = folder.resolve("vault-ca.pem");
    Path log = folder.resolve("vault.log");
    process =
        new ProcessBuilder(
                program.get().toString(),
                "server",
                "-dev-tls",
                "-dev-tls-cert-dir=" + folder,
                "-dev-no-store-token",
                "-dev-root-token-id=" + ROOT,
                "-dev-listen-address=" + address)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    unsealKey =
        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> UNSEAL_KEY.matcher(Files.readString(log)), Matcher::find)
            .group(1);
    admin = new VaultClient(settings(() -> ROOT, "transit", "secret"));
    post("sys/mounts/transit", Map.of("type", "transit"));
    post("sys/policies/acl/zeph", Map.of("policy", Files.readString(policyFile())));
  }

  public VaultSettings settings(Supplier<String> token, String transitMount, String kvMount) {
    return new VaultSettings(
        url,
        token,
        List.of(Pem.decodeCertificate(TextFiles.read(caCertificate))),
        null,
        transitMount,
        kvMount,
        "zeph");
  }

  /** A store with a token of its own. */
  public VaultKeyStore newStore() {
    String token = newToken("1h");
    return new VaultKeyStore(settings(() -> token, "transit", "secret"));
  }

  public String newToken(String period) {
    return post(
            "auth/token/create",
            Map.of("policies", List.of("zeph"), "no_default_policy", true, "period", period))
        .path("auth")
        .path("client_token")
        .asText();
  }

  public boolean has(String path) {
    return !admin.call("GET", path, Map.of()).isAbsent();
  }

  public JsonNode post(String path, Map<String, ?> body) {
    return admin.require(admin.call("POST", path, body)).body();
  }

  public void seal() {
    post("sys/seal", Map.of());
  }

  public void unseal() {
    post("sys/unseal", Map.of("key", unsealKey));
    await().ignoreExceptions().until(() -> has("sys/mounts"));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static Path policyFile() {
    Path root = Path.of("").toAbsolutePath();
    while (!Files.isDirectory(root.resolve("deploy"))) {
      root = root.getParent();
    }
    return root.resolve("deploy/config/vault-policy.hcl");
  }
}
