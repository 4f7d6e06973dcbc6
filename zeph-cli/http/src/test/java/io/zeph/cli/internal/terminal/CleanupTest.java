package io.zeph.cli.internal.terminal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.ZephException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class CleanupTest {
  @Test
  void close_oneResourceFails_closesAllNewestFirst() {
    List<String> closed = new ArrayList<>();
    Cleanup cleanup = new Cleanup();
    cleanup.add(() -> closed.add("old"));
    cleanup.add(
        () -> {
          throw new IOException("stuck");
        });
    cleanup.add(() -> closed.add("new"));

    assertThatThrownBy(cleanup::close).hasMessage("cannot clean up: stuck");
    assertThat(closed).containsExactly("new", "old");
  }

  @Test
  void add_afterClose_closesTheLatecomer() {
    AtomicBoolean closed = new AtomicBoolean();
    Cleanup cleanup = new Cleanup();
    cleanup.close();

    assertThatThrownBy(() -> cleanup.add(() -> closed.set(true))).isInstanceOf(ZephException.class);
    assertThat(closed).isTrue();
  }

  @Test
  void tempDirectory_withFiles_isPrivateAndThenGone() throws IOException {
    Path folder;
    try (Cleanup cleanup = new Cleanup()) {
      folder = cleanup.tempDirectory("zeph-test-");
      Files.writeString(folder.resolve("file"), "text");
      assertThat(Files.getPosixFilePermissions(folder))
          .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }
    assertThat(folder).doesNotExist();
  }
}
