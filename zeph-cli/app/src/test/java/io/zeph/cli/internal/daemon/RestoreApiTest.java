package io.zeph.cli.internal.daemon;

import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.controller.ControllerDaemon;
import io.zeph.cli.internal.controller.ControllerSettings;
import io.zeph.cli.internal.http.ApiClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Restores and copies of a controller, on a real broker and with exactly its role's ACLs. */
@ExtendWith(SharedTrial.class)
class RestoreApiTest {
  private Trial trial;
  private String url;

  @BeforeEach
  void join(Trial shared) {
    trial = shared;
  }

  @Test
  void restore_catchesUpOnWhatHappenedSinceTheBackup() throws IOException {
    Path backup = trial.file("whole.backup");
    try (Daemon first = start(config("whole-1", "whole.key"))) {
      addOwner("stays");
      addOwner("leaves");
      run("admin", "controller", "backup", backup).succeeded();
      addOwner("joins");
      run(
              "admin",
              "stream",
              "replace-device",
              "stays",
              "stays-meter",
              "--out",
              trial.file("stays.second"))
          .succeeded();
      client().send("DELETE", "/v1/owners/leaves", null);
    }
    Path config = config("whole-2", "whole.key");

    zeph("controller", "restore", backup, "--config", config).succeeded();
    zeph("controller", "restore", backup, "--config", config).failed(2, "already holds a ledger");

    try (Daemon second = start(config)) {
      assertThat(client().get("/v1/owners").findValuesAsText("name"))
          .containsExactly("joins", "stays");
      assertThat(
              client()
                  .get("/v1/owners/stays/streams/stays-meter/credentials")
                  .get("credentials")
                  .asText()
                  .equals(Files.readString(trial.file("stays.second")).strip()))
          .isTrue();
      assertThat(zeph("health", "--url", url).err()).isEmpty();
    }
  }

  @Test
  void restoreWithoutAWitness_suspendsUntilOwnersOrAnAdministratorConfirm() throws IOException {
    Path backup = trial.file("lost.backup");
    try (Daemon first = start(config("lost-1", "lost.key"))) {
      Files.copy(trial.file("lost.key"), trial.file("early.key"));
      addOwner("prompt");
      addOwner("absent");
      run("admin", "controller", "backup", backup).succeeded();
    }
    Path config = config("lost-2", "early.key");
    zeph("controller", "restore", backup, "--config", config).succeeded();
    zeph(
            "token",
            "create",
            "--file",
            trial.file("controller/tokens.json"),
            "--name",
            "prompt",
            "--owner",
            "prompt")
        .into(trial.file("controller/prompt.token"));

    try (Daemon second = start(config)) {
      assertThat(zeph("health", "--url", url).err())
          .contains("2 of 2 streams are suspended", "no witness");
      assertThat(client().get("/v1/owners/prompt").has("restored_at")).isTrue();
      run("prompt", "stream", "confirm", "absent", "absent-meter").failed(1, "forbidden");
      run("prompt", "controller", "confirm-all").failed(1, "forbidden");

      run("prompt", "stream", "confirm", "prompt", "prompt-meter").succeeded();
      assertThat(zeph("health", "--url", url).err()).contains("1 of 2 streams");
      assertThat(
              client().get("/v1/owners/absent/streams/absent-meter").get("suspended").asBoolean())
          .isTrue();

      run("admin", "controller", "confirm-all").succeeded();
      assertThat(zeph("health", "--url", url).err()).isEmpty();
    }
  }

  @Test
  void twoRunningCopiesOfAFolder_oneStops() throws IOException {
    Path original = config("twin-1", "twin-1/ledger.key");
    try (Daemon first = start(original)) {
      addOwner("twin");
    }
    Files.createDirectory(trial.file("twin-2"));
    for (String file : List.of("ledger.db", "ledger.key")) {
      Files.copy(trial.file("twin-1/" + file), trial.file("twin-2/" + file));
    }

    try (Daemon copy = start(config("twin-2", "twin-2/ledger.key"))) {
      String copyUrl = url;
      try (Daemon first = start(original)) {
        String originalUrl = url;
        Ran one = run("admin", "owner", "create", "one");
        url = copyUrl;
        Ran another = run("admin", "owner", "create", "another");

        // Either may have been the first to commit something by itself.
        boolean originalWon = one.code() == 0;
        (originalWon ? one : another).succeeded();
        (originalWon ? another : one).failed(1, "another copy of this ledger");
        zeph("health", "--url", originalWon ? copyUrl : originalUrl).failed(1, "has stopped");
      }
    }
  }

  private Path config(String dataDir, String keyFile) throws IOException {
    Path config = trial.configWith("controller", trial.kafka("controller"));
    return Files.writeString(
        config,
        Files.readString(config)
            .replaceAll("dataDir: .*", "dataDir: " + dataDir)
            .replace("file: controller/ledger.key", "file: " + keyFile));
  }

  private Daemon start(Path config) {
    Daemon daemon = new Daemon();
    url =
        ControllerDaemon.start(
                daemon, Settings.load(config, "UNUSED", Map.of(), ControllerSettings.KEYS))
            .url();
    return daemon;
  }

  private void addOwner(String owner) {
    run("admin", "controller", "register", Trial.EXAMPLE.resolve("schema.yaml")).succeeded();
    Path request = run("admin", "owner", "create", owner).into(trial.file(owner + ".csr"));
    Path certificate =
        zeph(
                "issuer",
                "issue",
                "--dir",
                trial.file("issuer"),
                "--role",
                "owner",
                "--name",
                owner,
                request)
            .into(trial.file(owner + ".crt"));
    run("admin", "owner", "certify", owner, certificate).succeeded();
    run(
            "admin",
            "stream",
            "enrol",
            owner,
            owner + "-meter",
            "--schema",
            "LiveMeter",
            "--out",
            trial.file(owner + ".credentials"))
        .succeeded();
  }

  private ApiClient client() throws IOException {
    return new ApiClient(url, Files.readString(trial.file("controller/admin.token")).strip(), null);
  }

  private Ran run(String token, Object... args) {
    Stream<Object> endpoint =
        Stream.of("--url", url, "--token-file", trial.file("controller/" + token + ".token"));
    return zeph(Stream.concat(Arrays.stream(args), endpoint).toArray());
  }
}
