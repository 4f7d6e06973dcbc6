package io.zeph.cli.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static final String TOKENS = "http: {tokens: t.json}\n";

  @TempDir Path folder;

  @Test
  void load_variablesWinOverTheFile() {
    Settings settings =
        load(
            """
            dataDir: data
            http: {port: 1, tokens: t.json}
            kafka: {bootstrap.servers: [a:1, b:2], acks: 1}
            """,
            Map.of(
                "ZEPH_X_HTTP_PORT", "2",
                "ZEPH_X_HTTP_MAX_BODY_BYTES", "2048",
                "ZEPH_X_KAFKA_ACKS", "all",
                "ZEPH_X_KAFKA_MY_PLUG___IN__KEY", "a: \"b\"",
                "ZEPH_OTHER", "ignored"));

    HttpSettings http = CommonSettings.http(settings, 9);
    assertThat(List.of(http.host(), http.port(), http.maxBodyBytes()))
        .isEqualTo(List.of("127.0.0.1", 2, 2048));
    assertThat(settings.get(CommonSettings.DATA_DIR)).isEqualTo(folder.resolve("data"));
    assertThat(settings.kafka())
        .isEqualTo(
            Map.of("bootstrap.servers", "a:1,b:2", "acks", "all", "my.plug-in_key", "a: \"b\""));
  }

  @Test
  void load_unknownKey_namesPlaceAndNeighbour() {
    assertThatThrownBy(() -> load("http:\n  tls:\n    kye: a", Map.of()))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("c.yaml:3:5", "'kye'", "Did you mean key?");
    assertThatThrownBy(() -> load("", Map.of("ZEPH_X_HTTP_PROT", "1")))
        .hasMessageContaining("Did you mean ZEPH_X_HTTP_PORT?");
  }

  @Test
  void load_badValue_namesItsSource() {
    assertThatThrownBy(() -> load("\ndeployment: a b", Map.of()))
        .hasMessageContaining("c.yaml:2:13");
    assertThatThrownBy(() -> load("", Map.of("ZEPH_X_HTTP_PORT", "high")))
        .hasMessageContaining("ZEPH_X_HTTP_PORT must be a whole number from 0 to 65535");
  }

  @Test
  void get_missingKey_namesBothSpellings() {
    assertThatThrownBy(() -> load("", Map.of()).get(CommonSettings.DATA_DIR))
        .hasMessageContainingAll("dataDir", "ZEPH_X_DATA_DIR");
    assertThatThrownBy(() -> load("", Map.of()).kafka()).hasMessageContaining("bootstrap.servers");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.0.0.0", "::", ""})
  void http_beyondLoopbackWithoutTls_needsConsent(String host) {
    assertThatThrownBy(() -> CommonSettings.http(load(TOKENS, Map.of("ZEPH_X_HTTP_HOST", host)), 9))
        .hasMessageContaining("http.allowPlaintext");

    Settings allowed =
        load(TOKENS, Map.of("ZEPH_X_HTTP_HOST", host, "ZEPH_X_HTTP_ALLOW_PLAINTEXT", "true"));
    assertThat(CommonSettings.http(allowed, 9).host()).isEqualTo(host);
  }

  @Test
  void http_halfOfTls_isRefused() {
    Settings settings = load(TOKENS, Map.of("ZEPH_X_HTTP_TLS_KEY", "k.pem"));

    assertThatThrownBy(() -> CommonSettings.http(settings, 9))
        .hasMessageContaining("http.tls.certificate");
  }

  private Settings load(String yaml, Map<String, String> environment) {
    Path file = folder.resolve("c.yaml");
    SmallFiles.replace(file, yaml, SmallFiles.Readers.OWNER);
    return Settings.load(file, "ZEPH_X", environment, CommonSettings.and());
  }
}
