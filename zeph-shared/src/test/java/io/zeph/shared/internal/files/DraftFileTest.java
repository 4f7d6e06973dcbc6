package io.zeph.shared.internal.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class DraftFileTest {
  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void writeOldContent() throws IOException {
    file = Files.writeString(folder.resolve("file"), "old");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void commit_replacesTheFile_forItsOwnerAlone() throws IOException {
    try (DraftFile draft = DraftFile.beside(file)) {
      Files.writeString(draft.path(), "new");
      assertThat(file).hasContent("old");
      draft.commit();
    }

    assertOnlyFileHolds("new");
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void commitIf_unwantedOrInTheWay_leavesTheFile() throws IOException {
    try (DraftFile draft = DraftFile.beside(file)) {
      draft.commitIf(() -> false);
      assertThatThrownBy(() -> draft.commitIf(() -> true))
          .isInstanceOf(FileAlreadyExistsException.class);
    }

    assertOnlyFileHolds("old");
  }

  @Test
  void inLockedFolder_takesOverWhatACrashLeft() throws IOException {
    Files.writeString(DraftFile.inLockedFolder(file).path(), "half of it");

    try (DraftFile draft = DraftFile.inLockedFolder(file)) {
      Files.writeString(draft.path(), "new");
      draft.commit();
    }

    assertOnlyFileHolds("new");
  }

  private void assertOnlyFileHolds(String content) {
    assertThat(folder.toFile().list()).containsExactly("file");
    assertThat(file).hasContent(content);
  }
}
