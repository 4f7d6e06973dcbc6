package io.zeph.cli.internal.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeploymentFolderTest {
  @TempDir Path dir;

  @Test
  void create_sharedBroker_isPrivateAndHasAFreshName() throws IOException {
    DeploymentFolder one = DeploymentFolder.create(dir.resolve("one"), "service", "127.0.0.1:1");
    DeploymentFolder two = DeploymentFolder.create(dir.resolve("two"), "service", "127.0.0.1:1");

    assertThat(one.name()).isNotEqualTo(two.name());
    assertThat(DeploymentFolder.open(one.path())).isEqualTo(one);
    assertThat(Files.getPosixFilePermissions(one.path()))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  void open_newerVersion_refusedByName() throws IOException {
    Files.writeString(dir.resolve("deployment.properties"), "version=2\nname=zeph\n");
    assertThatThrownBy(() -> DeploymentFolder.open(dir)).hasMessageContaining("format version 2");
  }
}
