package io.zeph.cli.internal.init;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NewFilesTest {
  @TempDir Path folder;

  @Test
  void write_failingPartWay_leavesOnlyWhatWasThere() throws IOException {
    Path kept = Files.writeString(folder.resolve("b"), "mine");
    Map<Path, String> texts = new TreeMap<>(Map.of(folder.resolve("a"), "new", kept, "new"));

    assertThatThrownBy(() -> NewFiles.write(folder, texts))
        .hasMessageContaining("nothing was written");

    assertThat(folder.toFile().list()).containsExactly("b");
    assertThat(kept).hasContent("mine");
  }
}
