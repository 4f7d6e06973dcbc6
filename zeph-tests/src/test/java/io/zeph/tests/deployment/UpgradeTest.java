package io.zeph.tests.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.shared.internal.message.Credentials;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfSystemProperty(
    named = "zeph.lastRelease",
    matches = ".+",
    disabledReason = "needs zeph-tests/check-upgrade")
class UpgradeTest {
  private static final List<String> POPULATIONS =
      List.of("abc", "abd", "acd", "bcd", "abcd", "abcde", "bcde");

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void lastReleasesDeployment_goesOnWithItsSettingsAndDevices() throws Exception {
    Path archive = Path.of(System.getProperty("zeph.archive"));
    Path old = Path.of(System.getProperty("zeph.lastRelease"));
    Files.copy(archive, folder.resolve(archive.getFileName()));
    Path trial = folder.resolve("trial");
    Guide guide = new Guide(Path.of("src/test/resources/upgrade.md"), folder);

    String printed = guide.follow(Map.of("OLD", old.toString()));

    MeterLogs logs = new MeterLogs(trial);
    List<String> before = new ArrayList<>();
    List<String> after = new ArrayList<>();
    for (JsonNode row : logs.oneRowForEachWindow()) {
      long start = MeterLogs.start(row);
      if (row.get("status").asText().equals("released")) {
        (start < guide.before(": upgrade") ? before : after)
            .add(logs.populationOf(row, POPULATIONS));
      } else {
        assertThat(after.isEmpty() || start < guide.after(": upgrade"))
            .as("a reason to withhold %s", row)
            .isTrue();
      }
    }
    assertThat(before).contains("abcd");
    assertThat(after).containsSubsequence("abcd", "abcde").endsWith("abcde");
    assertThat(printed).contains("Schema LiveMeter is unchanged, at version 1.");
    assertThat(
            Credentials.fromText(Files.readString(trial.resolve("homes/home-e.credentials")))
                .schemaYaml())
        .as("the schema's meaning on a new controller")
        .isEqualTo(Files.readString(old.resolve("examples/live-meter/schema.yaml")));
    for (String daemon : List.of("server", "controller-1", "controller-2", "controller-3")) {
      assertThat(Files.readString(trial.resolve("logs").resolve(daemon))).doesNotContain("ERROR");
    }
  }
}
