package io.zeph.cli.internal.http;

import static io.zeph.cli.internal.daemon.Ran.zeph;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnerTokensTest {
  private Path file;
  private TokenFile tokens;

  @BeforeEach
  void start(@TempDir Path folder) {
    file = folder.resolve("tokens.json");
    tokens = new TokenFile(file);
  }

  @Test
  void ownersToken_staysOutOfTheTokenFile_andIsPrivate() throws IOException {
    String token = create("phone", "ann");

    assertThat(ownerOf(token)).contains("ann");
    assertThat(ownerOf(token.substring(0, token.length() - 2) + "--")).isEmpty();
    assertThat(file).content().doesNotContain("ann");
    assertThat(shardOf(token)).content().contains("ann").doesNotContain(token.substring(9));
    assertThat(Files.getPosixFilePermissions(shardOf(token)))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(zeph("token", "list", "--file", file).succeeded()).contains("phone", "ann");
  }

  @Test
  void tokenOfRelease010_worksBesideNewOnes_andIsRevokedWithThem() throws IOException {
    String old = "zeph_abc_" + "x".repeat(39);
    Files.writeString(
        file,
        """
        {"version": 1, "tokens": [{"caller": {"name": "old", "roles": [], "owner": "ann"}, "hash": "%s"}]}
        """
            .formatted(Secrets.hash(old)));
    String fresh = create("new", "ann");
    String others = create("other", "bob");
    assertThat(ownerOf(old)).contains("ann");

    tokens.revoke("ann", caller -> true);

    assertThat(ownerOf(old)).isEmpty();
    assertThat(ownerOf(fresh)).isEmpty();
    assertThat(ownerOf(others)).contains("bob");
  }

  @Test
  void sharedName_isRevokedOnlyWithItsOwner() {
    String anns = create("phone", "ann");
    String bobs = create("phone", "bob");

    zeph("token", "create", "--file", file, "--name", "phone", "--owner", "ann")
        .failed(2, "already");
    zeph("token", "create", "--file", file, "--name", "phone", "--role", "read")
        .failed(2, "already");
    zeph("token", "revoke", "--file", file, "--name", "phone").failed(2, "--owner");
    zeph("token", "revoke", "--file", file, "--name", "phone", "--owner", "ann").succeeded();

    assertThat(ownerOf(anns)).isEmpty();
    assertThat(ownerOf(bobs)).contains("bob");
    zeph("token", "revoke", "--file", file, "--name", "phone").succeeded();
    assertThat(ownerOf(bobs)).isEmpty();
  }

  @Test
  void damagedShard_locksOutOnlyItsOwners() throws IOException {
    String anns = create("a", "ann");
    String bobs = create("b", "bob");

    Files.writeString(shardOf(anns), "{");

    assertThatThrownBy(() -> ownerOf(anns)).isInstanceOf(InvalidInputException.class);
    assertThat(ownerOf(bobs)).contains("bob");
    assertThat(tokens.revoke("bob", caller -> true)).isTrue();
  }

  private String create(String name, String owner) {
    return zeph("token", "create", "--file", file, "--name", name, "--owner", owner)
        .succeeded()
        .strip();
  }

  private Path shardOf(String token) {
    return tokens.sibling(".owners").resolve(token.substring(5, 8) + ".json");
  }

  private Optional<String> ownerOf(String token) {
    return tokens.holder(TokenFile.Id.of(token)).map(Caller::owner);
  }
}
