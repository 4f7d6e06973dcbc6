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
    assertThat(Files.readString(Path.of("../../docs/operations.md")))
        .contains(keys.stream().map(key -> "`" + key.key() + "`").toList());
  }
}
