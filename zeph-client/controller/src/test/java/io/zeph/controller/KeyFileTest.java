package io.zeph.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyFileTest {
  private static final byte[] KEY = new byte[32];

  @TempDir Path folder;

  private ControllerKeyStore open(String name) {
    return ControllerKeyStore.keyFile(folder.resolve(name));
  }

  @Test
  void destroy_reachesOneIdAlone_inEveryProcess() {
    ControllerKeyStore store = open("key");
    List<byte[]> wrapped = IntStream.range(0, 60).mapToObj(i -> store.wrap("id" + i, KEY)).toList();

    IntStream.range(0, 20).forEach(i -> (i % 2 == 0 ? store : open("key")).destroy("id" + i));
    store.destroy("id0");

    ControllerKeyStore later = open("key");
    assertThat(
            IntStream.range(0, 60)
                .filter(i -> later.unwrap("id" + i, wrapped.get(i)).isPresent())
                .toArray())
        .isEqualTo(IntStream.range(20, 60).toArray());
    assertThatThrownBy(() -> store.wrap("id0", KEY)).hasMessageContaining("destroyed");
  }

  @Test
  void destroy_leavesNoKeyInTheFileFromWhichTheLostOneFollows() throws IOException, SQLException {
    open("key").wrap("id", KEY);
    String root;
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("key"));
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT key FROM node")) {
      root = Bytes.of(row.getBytes(1)).hex();
    }
    assertThat(Bytes.of(Files.readAllBytes(folder.resolve("key"))).hex().contains(root)).isTrue();

    open("key").destroy("id");

    assertThat(Bytes.of(Files.readAllBytes(folder.resolve("key"))).hex().contains(root)).isFalse();
    assertThat(folder.toFile().list()).containsExactly("key");
  }

  @Test
  void witness_takesOnlyTheExpectedValue_forEachLedger() {
    open("key").wrap("id", KEY);
    ControllerKeyStore.Witness one = open("key").witness().orElseThrow();
    ControllerKeyStore.Witness other = open("key").witness().orElseThrow();

    assertThat(one.compareAndSet("a", null, new byte[] {1})).isTrue();
    assertThat(other.compareAndSet("a", null, new byte[] {2})).isFalse();
    assertThat(other.compareAndSet("a", new byte[] {1}, new byte[] {3})).isTrue();
    assertThat(one.compareAndSet("a", new byte[] {1}, new byte[] {4})).isFalse();

    assertThat(one.read("a").orElseThrow()).containsExactly(3);
    assertThat(one.read("b")).isEmpty();
  }

  @Test
  void otherFile_isRefusedByName_andLeftAsItIs() throws IOException {
    Path file = Files.writeString(folder.resolve("notes"), "not a key\n".repeat(100));

    assertThatThrownBy(() -> open("notes").wrap("id", KEY)).hasMessageContaining(file.toString());

    assertThat(file).hasContent("not a key\n".repeat(100));
  }
}
