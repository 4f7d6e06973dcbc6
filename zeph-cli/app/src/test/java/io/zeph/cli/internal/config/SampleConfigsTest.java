package io.zeph.cli.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.controller.ControllerSettings;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.server.ServerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SampleConfigsTest {
  @ParameterizedTest
  @ValueSource(strings = {"server", "server-secure", "controller", "controller-secure", "trustee"})
  void sample_loadsAndTheManualHasEveryKey(String sample) throws IOException {
    List<Setting<?>> keys =
        sample.startsWith("server")
            ? ServerSettings.KEYS
            : sample.equals("trustee") ? ControllerSettings.TRUSTEE_KEYS : ControllerSettings.KEYS;

    Settings settings =
        Settings.load(Path.of("../../deploy/config", sample + ".yaml"), "UNUSED", Map.of(), keys);

    assertThat(CommonSettings.http(settings, 1).tls() != null).isEqualTo(sample.endsWith("secure"));
    assertThat(settings.kafka()).containsKey("bootstrap.servers");
    assertThat(manual())
        .contains(
            keys.stream()
                .map(key -> "`" + key.key().replaceFirst("^(oidc\\.roles\\.).*", "$1ROLE") + "`")
                .toList());
  }

  /** The page on operations, and the tables of settings that it links to. */
  private static String manual() throws IOException {
    Path docs = Path.of("../../docs");
    String operations = Files.readString(docs.resolve("operations.md"));
    assertThat(operations)
        .contains("(sign-in.md)", "(failover.md#settings)", "(vault.md#settings)");
    return operations
        + Files.readString(docs.resolve("sign-in.md"))
        + Files.readString(docs.resolve("failover.md"))
        // Its table leaves out the keys' common start.
        + Files.readString(docs.resolve("vault.md")).replaceAll("`(\\w+)`", "`keyStore.vault.$1`");
  }
}
