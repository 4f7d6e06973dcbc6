package io.zeph.tests.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfSystemProperty(
    named = "zeph.archive",
    matches = ".+",
    disabledReason = "needs -Pdeployment")
class DeploymentGuideTest {

  /** Who counts at first, and after the join, the withdrawal and the erasure. */
  private static final List<String> POPULATIONS = List.of("abcd", "abcde", "acde", "ade");

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  private Path trial;

  @Test
  void guide_ownersJoinWithdrawAndAreErased_matchesThePlaintext() throws Exception {
    Path archive = Path.of(System.getProperty("zeph.archive"));
    for (Path each : List.of(archive, Path.of(System.getProperty("zeph.controllerArchive")))) {
      Files.copy(each, folder.resolve(each.getFileName()));
    }
    trial =
        folder.resolve(archive.getFileName().toString().replace(".tar.gz", "")).resolve("trial");
    Guide guide = new Guide(Path.of("../docs/deployment.md"), folder);

    String printed = guide.follow(Map.of());

    MeterLogs logs = new MeterLogs(trial);
    List<JsonNode> rows = logs.oneRowForEachWindow();
    List<String> seen = new ArrayList<>();
    for (JsonNode row : rows) {
      long end = MeterLogs.start(row) + MeterLogs.WINDOW_SECONDS;
      if (row.get("status").asText().equals("withheld")) {
        assertThat(
                seen.isEmpty()
                    || wasUnderWay(end, guide, "policy withdraw")
                    || wasUnderWay(end, guide, "owner erase"))
            .as("a reason to withhold %s", row)
            .isTrue();
        continue;
      }
      String homes =
          logs.populationOf(row, Stream.concat(Stream.of("abc"), POPULATIONS.stream()).toList());
      assertThat(homes.contains("b") && end > guide.after("policy withdraw"))
          .as("b in %s", row)
          .isFalse();
      assertThat(homes.contains("c") && end > guide.after("owner erase"))
          .as("c in %s", row)
          .isFalse();
      if (seen.isEmpty() || !seen.get(seen.size() - 1).equals(homes)) {
        seen.add(homes);
      }
    }
    // The query may release a window before the fourth home has a whole one.
    assertThat(seen)
        .isIn(POPULATIONS, Stream.concat(Stream.of("abc"), POPULATIONS.stream()).toList());
    assertThat(printed)
        .containsPattern("left out +1 stream: .*private")
        .containsPattern("streams erased +1");
    for (String daemon :
        List.of("broker", "server-1", "server-2", "controller-1", "controller-2", "controller-3")) {
      assertThat(Files.readString(trial.resolve("logs").resolve(daemon)))
          .contains("has stopped")
          .doesNotContain("ERROR");
    }
  }

  /** A change refuses a window whose member set may already be fixed, which withholds it. */
  private static boolean wasUnderWay(long windowEnd, Guide guide, String change)
      throws IOException {
    return guide.after(change) >= windowEnd
        && guide.before(change) <= windowEnd + MeterLogs.WINDOW_SECONDS;
  }
}
