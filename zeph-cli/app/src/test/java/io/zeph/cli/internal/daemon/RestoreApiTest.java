package io.zeph.cli.internal.daemon;

import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.controller.ControllerDaemon;
import io.zeph.cli.internal.controller.ControllerSettings;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.HttpSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Restores and copies of a controller, and an owner's move to another, on a real broker and with
 * exactly its role's ACLs.
 */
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

  @Test
  void owner_movesToAnotherController_byAnAdministratorsCommands() throws IOException {
    trial.addOwner("mover", "LiveMeter");
    Path file = trial.file("mover.owner");
    Path devices = trial.file("mover-devices");

    try (Daemon next = start(config("mover-2", "mover.key"))) {
      run("admin", "controller", "register", Trial.EXAMPLE.resolve("schema.yaml")).succeeded();
      Path certificate = certifyNew("mover", "--replaces", trial.file("mover.crt"));
      trial
          .on(
              "controller",
              "mover",
              "owner",
              "export",
              "mover",
              certificate,
              "--out",
              file,
              "--yes")
          .failed(1, "forbidden");
      trial
          .on("controller", "admin", "owner", "export", "mover", certificate, "--out", file)
          .failed(2, "--yes");
      for (Path out : List.of(file, trial.file("mover.again"))) {
        trial
            .on(
                "controller",
                "admin",
                "owner",
                "export",
                "mover",
                certificate,
                "--out",
                out,
                "--yes")
            .succeeded();
      }
      assertThat(trial.file("mover.again")).hasSameTextualContentAs(file);
      trial.on("controller", "mover", "stream", "list", "mover").failed(1, "unauthenticated");

      // It passes the other routes' limit on a body.
      Files.writeString(
          file, " ".repeat(HttpSettings.DEFAULT_MAX_BODY_BYTES), StandardOpenOption.APPEND);
      run(
              "admin",
              "owner",
              "import",
              "mover",
              file,
              "--from",
              "2099-01-01T00:00:00Z",
              "--out",
              devices)
          .succeeded();
      run("admin", "owner", "import", "mover", file, "--out", trial.file("mover-twice"))
          .failed(2, "imported already");

      String stream = "/v1/owners/mover/streams/mover-meter";
      assertThat(client().get(stream).at("/devices/1/from").asText())
          .isEqualTo("2099-01-01T00:00:00Z");
      assertThat(
              client()
                  .get(stream + "/credentials")
                  .get("credentials")
                  .asText()
                  .equals(Files.readString(devices.resolve("mover-meter.credentials")).strip()))
          .isTrue();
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
    certifyNew(owner);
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

  private Path certifyNew(String owner, Object... options) {
    Path request = run("admin", "owner", "create", owner).into(trial.file(owner + ".csr"));
    Stream<Object> issue =
        Stream.of(
            "issuer",
            "issue",
            "--dir",
            trial.file("issuer"),
            "--role",
            "owner",
            "--name",
            owner,
            request);
    Path certificate =
        zeph(Stream.concat(issue, Arrays.stream(options)).toArray())
            .into(trial.file(owner + ".new.crt"));
    run("admin", "owner", "certify", owner, certificate).succeeded();
    return certificate;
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
