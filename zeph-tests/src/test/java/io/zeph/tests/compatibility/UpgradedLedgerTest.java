package io.zeph.tests.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.OwnerInfo;
import io.zeph.controller.internal.ControllerViews;
import io.zeph.party.internal.keys.AtRestCipher;
import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.keys.KeyDatabase;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.keys.WrappingKeys;
import io.zeph.party.internal.ledger.Database;
import io.zeph.tests.world.ControllerNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A ledger and a key file from before there was a journal. */
class UpgradedLedgerTest extends OnFixtures {
  @Test
  void upgrade_suspendsNothing_andNoticesWhenTheOldFolderComesBack() throws IOException {
    byte[] oldKeys = Files.readAllBytes(fixtures.keyFile());
    ControllerNode upgraded = resume(fixtures.lastSnapshot());
    assertThat(upgraded.host().suspension()).isEmpty();
    upgraded.host().apply(world.now(), registry -> registry.erase("s1"));
    world.settle();
    upgraded.crash();

    Files.write(fixtures.keyFile(), oldKeys);
    ControllerNode old = startController(unpack(fixtures.lastSnapshot(), "old"));

    assertThat(old.host().suspension()).isPresent();
    assertThat(owners(old)).contains("s0").doesNotContain("s1");
  }

  @Test
  void olderCopy_doesNotJoinTheChainOfTheUpgradedOne() throws IOException {
    ControllerNode upgraded = resume(fixtures.lastSnapshot());
    world.settle();
    upgraded.crash();

    Snapshot first = Snapshot.read(ResumeTest.snapshots().get(0));

    assertThat(startController(unpack(first, "older")).host().suspension()).isPresent();
  }

  @Test
  void erasure_ofAnOldOwner_reachesABackupMadeAfterTheUpgrade() throws IOException, SQLException {
    byte[] oldKeys = Files.readAllBytes(fixtures.keyFile());
    ControllerNode upgraded = resume(fixtures.lastSnapshot());
    upgraded.host().backUp(scratch.resolve("backup"));
    upgraded.host().apply(world.now(), registry -> registry.erase("s1"));

    KeyDatabase.Keys left = new KeyDatabase(fixtures.keyFile()).keys();
    PartyKeyStore copiedOnce = new FileKeyStore(Files.write(scratch.resolve("old.key"), oldKeys));
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:" + scratch.resolve("backup"));
        Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery("SELECT key_id, wrapped_seed FROM owner WHERE name = 's1'")) {
      String keyId = row.getString(1);
      byte[] wrapped = row.getBytes(2);
      assertThat(left.tree().keyOf(keyId)).isEmpty();
      assertThat(AtRestCipher.openUnder(AtRestCipher.key(left.first(), keyId), wrapped)).isEmpty();
      assertThat(WrappingKeys.of(left.first()).keyOf(keyId))
          .isNotEqualTo(new KeyDatabase(scratch.resolve("old.key")).keys().tree().keyOf(keyId));
      assertThat(copiedOnce.unwrap(keyId, wrapped))
          .as("a copy of the old key file stays of use")
          .isPresent();
    }
  }

  private Path unpack(Snapshot snapshot, String name) throws IOException {
    Path directory = Files.createDirectory(scratch.resolve(name));
    Files.write(directory.resolve(Database.FILE_NAME), snapshot.ledger());
    return directory;
  }

  private List<String> owners(ControllerNode node) {
    return node.host().inspect(world.now(), ControllerViews::owners).stream()
        .map(OwnerInfo::name)
        .toList();
  }
}
