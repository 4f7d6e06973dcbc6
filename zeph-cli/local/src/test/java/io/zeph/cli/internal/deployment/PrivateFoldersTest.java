package io.zeph.cli.internal.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.internal.LedgerFiles;
import io.zeph.producer.internal.outbox.Outbox;
import io.zeph.shared.internal.files.PrivateFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Every folder that holds keys or state is closed to other users, also one that was there. */
@DisabledOnOs(OS.WINDOWS)
class PrivateFoldersTest {
  @TempDir Path folder;

  @BeforeEach
  void openToAll() throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  @Test
  void replay_intoAnExistingFolder() throws IOException {
    DeploymentFolder.create(folder, "service", null);

    assertThat(mode(folder)).isEqualTo("rwx------");
  }

  @Test
  void replaysFolder_thatWasLeftOpen() throws IOException {
    DeploymentFolder.create(folder, "service", null);
    openToAll();
    DeploymentFolder.open(folder);

    assertThat(mode(folder)).isEqualTo("rwx------");
  }

  @Test
  void ledger() throws IOException {
    LedgerFiles.open(folder).close();

    assertThat(mode(folder)).isEqualTo("rwx------");
  }

  @Test
  void producersState() throws IOException {
    Outbox.open(folder, 1 << 20).close();

    assertThat(mode(folder)).isEqualTo("rwx------");
  }

  @Test
  void newFolder_leavesItsParentOpen() throws IOException {
    PrivateFolders.create(folder.resolve("state"));

    assertThat(mode(folder.resolve("state"))).isEqualTo("rwx------");
    assertThat(mode(folder)).isEqualTo("rwxr-xr-x");
  }

  @Test
  void folderThatAllUsersShare_staysOpen() throws IOException {
    Files.setAttribute(folder, "unix:mode", Integer.parseInt("1777", 8));
    PrivateFolders.create(folder);

    assertThat(mode(folder)).isEqualTo("rwxrwxrwx");
  }

  private static String mode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
