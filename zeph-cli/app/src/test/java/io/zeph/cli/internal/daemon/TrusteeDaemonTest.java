package io.zeph.cli.internal.daemon;

import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.controller.ControllerSettings;
import io.zeph.cli.internal.controller.TrusteeDaemon;
import io.zeph.cli.internal.http.ApiClient;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A trustee on its sample configuration, with exactly its role's ACLs. */
@ExtendWith(SharedTrial.class)
class TrusteeDaemonTest {
  @Test
  void trustee_fromItsRequestToARestore_keepsItsKey(Trial trial) throws IOException {
    Files.copy(Path.of("../../deploy/config/trustee.yaml"), trial.file("trustee.yaml"));
    Path config = trial.configWith("trustee", trial.kafka("trustee"));
    Path token =
        zeph(
                "token",
                "create",
                "--file",
                trial.file("trustee/tokens.json"),
                "--name",
                "admin",
                "--role",
                "admin")
            .into(trial.file("trustee.token"));
    zeph("trustee", "--config", config).failed(2, "holds no trustee: request a certificate first");
    String request = zeph("trustee", "request", "--name", "notary", "--config", config).succeeded();
    Files.copy(trial.file("trustee/ledger.key"), trial.file("trustee-early.key"));

    try (Daemon daemon = new Daemon()) {
      String url =
          TrusteeDaemon.start(
                  daemon,
                  Settings.load(config, "UNUSED", Map.of(), ControllerSettings.TRUSTEE_KEYS))
              .url();
      zeph("health", "--url", url, "--wait", 60).succeeded();
      try (InputStream metrics = new ApiClient(url, null, null).open("GET", "/metrics", null)) {
        assertThat(SmallFiles.read(metrics, "metrics"))
            .contains("zeph_plans 0", "zeph_lag_records");
      }
      zeph("trustee", "--config", config).failed(1, "is using the ledger");
      zeph("trustee", "backup", trial.file("trustee.db"), "--url", url, "--token-file", token)
          .succeeded();
    }

    Path elsewhere = trial.configWith("trustee", trial.kafka("trustee"));
    zeph("trustee", "restore", trial.file("trustee.db"), "--config", elsewhere).succeeded();
    assertThat(zeph("trustee", "request", "--name", "notary", "--config", elsewhere).succeeded())
        .isEqualTo(request);

    // As if the key file had been copied only once, before the trustee's first start.
    Files.copy(
        trial.file("trustee-early.key"),
        trial.file("trustee/ledger.key"),
        StandardCopyOption.REPLACE_EXISTING);
    try (Daemon daemon = new Daemon()) {
      String url =
          TrusteeDaemon.start(
                  daemon,
                  Settings.load(elsewhere, "UNUSED", Map.of(), ControllerSettings.TRUSTEE_KEYS))
              .url();
      zeph("health", "--url", url).failed(1, "the trustee is suspended", "no witness");
      zeph("trustee", "confirm", "--url", url, "--token-file", token).succeeded();
      zeph("health", "--url", url).succeeded();
    }
  }
}
