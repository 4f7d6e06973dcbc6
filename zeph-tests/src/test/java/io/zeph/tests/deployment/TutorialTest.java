package io.zeph.tests.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfSystemProperty(
    named = "zeph.archive",
    matches = ".+",
    disabledReason = "needs -Pdeployment")
class TutorialTest {
  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void tutorial_fromAFileToALiveQuery_givesTheRowsThatItPromises() throws Exception {
    Path archive = Path.of(System.getProperty("zeph.archive"));
    Files.copy(archive, folder.resolve(archive.getFileName()));

    String printed = new Guide(Path.of("../docs/tutorial.md"), folder).follow(Map.of());

    assertThat(
            printed
                .lines()
                .filter(line -> line.matches(".*2024-03-01.* released +5 +9000 +300.0 +30 *")))
        .as("the replayed rows in:%n%s", printed)
        .hasSize(3);
    // A live minute can have five or seven of a meter's readings.
    assertThat(printed)
        .containsPattern("\"contributors\":5,.*\"mean_Power_W\":(2[5-9]|3[0-4])\\d\\.");
  }
}
