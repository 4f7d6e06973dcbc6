package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.HOUR;
import static io.zeph.controller.internal.Deployment.hour;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.OwnerInfo;
import io.zeph.controller.PolicyText;
import io.zeph.party.internal.journal.MemoryJournal;
import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.LedgerException;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

class LedgerTest extends HostFixture {
  /** It looks into SQLite's files. {@link PostgresLedgerTest} has what stands for it. */
  @Retention(RetentionPolicy.RUNTIME)
  @DisabledIfSystemProperty(named = "zeph.ledger", matches = "postgres")
  private @interface OfFiles {}

  /** Like a KMS with a key for each id. */
  private static final class Vault implements PartyKeyStore {
    final Map<String, byte[]> keys = new HashMap<>();
    boolean down;

    @Override
    public byte[] wrap(String keyId, byte[] key) {
      keys.put(keyId, key);
      return ("handle of " + keyId).getBytes(ISO_8859_1);
    }

    @Override
    public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
      return Optional.ofNullable(keys.get(keyId));
    }

    @Override
    public void destroy(String keyId) {
      if (down) {
        throw new ZephException("the vault is down");
      }
      keys.remove(keyId);
    }
  }

  private Connection connect() throws SQLException {
    return TestLedgers.connect(zeph.directory);
  }

  private void sql(String statement) throws SQLException {
    try (Connection connection = connect();
        Statement run = connection.createStatement()) {
      run.execute(statement);
    }
  }

  private String allFiles() throws IOException {
    StringBuilder content = new StringBuilder();
    for (String name : List.of("ledger.db", "ledger.db-wal")) {
      content.append(Files.readString(zeph.directory.resolve(name), ISO_8859_1));
    }
    return content.toString();
  }

  private Path backUp() {
    Path file = folder.resolve("it's a ? backup.db");
    zeph.host.backUp(file);
    return file;
  }

  private void restoreWithoutJournal(Path backup) {
    zeph.close();
    zeph.directory = folder.resolve("restored");
    zeph.journal = new MemoryJournal();
    TestLedgers.restore(backup, zeph.directory);
    zeph.open();
  }

  @Test
  void secondOpenOfOneLedger_isRefused() {
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> TestLedgers.open(zeph.directory))
          .hasMessageContaining("another controller or trustee is using");
    }
  }

  @Test
  @OfFiles
  void writerThatLostItsLock_isFencedOff() throws IOException {
    Server server = zeph.plan(homes(4)).publish();
    server.ask(FIRST);
    Files.delete(zeph.directory.resolve("ledger.lock"));
    try (Database second = LedgerFiles.open(zeph.directory);
        ControllerRuntime successor =
            ControllerRuntime.open(
                second, zeph.settings(), MemoryJournal.forgetful(), zeph.random, zeph.now)) {
      assertThatThrownBy(() -> server.fix(FIRST, 0, 1, 2)).hasMessageContaining("taken over");
      assertThat(
              new Sent(successor.process(List.of(server.members(FIRST, 0, 1, 2, 3)), zeph.now))
                  .tokens())
          .hasSize(4);
      assertThat(server.fix(FIRST, 0, 1, 2).tokens()).isEmpty();
    }
  }

  @Test
  @OfFiles
  void failedTransaction_sendsAndSpendsNothingAndTheHostRecovers() throws SQLException {
    Server server = zeph.plan(homes(3)).publish();
    server.ask(FIRST);
    sql(
        "CREATE TRIGGER full BEFORE INSERT ON answer BEGIN SELECT RAISE(FAIL, 'disk is full');"
            + " END");

    assertThatThrownBy(() -> server.fix(FIRST, 0, 1, 2))
        .isInstanceOf(LedgerException.class)
        .hasMessageContaining("disk is full");
    assertThat(zeph.send().tokens()).isEmpty();
    assertThat(zeph.rows("spent")).isZero();
    sql("DROP TRIGGER full");
    assertThat(server.open(FIRST, server.fix(FIRST, 0, 1, 2).tokens(), 0, 1, 2))
        .containsExactly(3, 33);
  }

  @Test
  @OfFiles
  void open_newerVersion_isRefusedByName() throws SQLException {
    sql("PRAGMA user_version = 3");

    assertThatThrownBy(zeph::restart).hasMessageContaining("has format version 3");
  }

  @Test
  void open_forAnotherDeployment_isRefused() {
    PartySettings other =
        PartySettings.of(
            new Topics("other"), zeph.settings().trust(), zeph.serviceCertificate(), zeph.keyStore);

    assertThatThrownBy(
            () ->
                ControllerRuntime.open(
                    zeph.database, other, MemoryJournal.forgetful(), zeph.random, zeph.now))
        .hasMessageContaining("belongs to the deployment zeph");
  }

  @Test
  void positions_areStoredWithTheNextCommit() {
    Server server = zeph.plan(homes(3)).publish();
    zeph.host.follow(Map.of(1, 5L));
    zeph.host.advance(Map.of(1, 7L));
    zeph.restart();
    assertThat(zeph.host.positions()).isEqualTo(Map.of(1, 5L));

    zeph.host.advance(Map.of(1, 9L));
    server.ask(FIRST);
    zeph.restart();
    assertThat(zeph.host.positions()).isEqualTo(Map.of(1, 9L));
  }

  @Test
  void restoreWithoutJournal_refusesAllWindowsThatBeganEarlier() {
    Server server = zeph.plan(homes(4)).publish();
    server.ask(FIRST);
    Path backup = backUp();
    server.fix(FIRST, 0, 1, 2, 3);
    zeph.setPolicy("home3", PolicyText.PRIVATE);
    zeph.send();
    long lastVersion = zeph.annotations.get(4).version();
    // The lost ledger may have answered a window that starts just after this.
    zeph.now += HOUR - 10_000;
    restoreWithoutJournal(backup);

    assertRefused(zeph.send(), "suspended");
    zeph.host.confirmAll(zeph.now);
    assertRefused(server.ask(FIRST), "before_restore");
    assertThat(server.fix(FIRST, 0, 1, 2).tokens()).isEmpty();
    assertThat(zeph.annotations.subList(5, 9))
        .allMatch(annotation -> annotation.version() > lastVersion);
    zeph.now += 9 * HOUR;
    zeph.restart();
    assertRefused(server.ask(SECOND), "before_restore");
    assertThat(server.result(THIRD)).containsExactly(4, 46);
  }

  @Test
  void backupCopiedIntoPlaceWithoutJournal_losesThePeriodsBudget() throws IOException {
    Server server = zeph.plan(homes(3, "noisy")).noisy(1).publish();
    Path backup = backUp();
    zeph.close();
    zeph.directory = Files.createDirectory(folder.resolve("copied"));
    Files.copy(backup, zeph.directory.resolve("ledger.db"));
    zeph.journal = new MemoryJournal();
    zeph.open();
    zeph.host.confirmAll(zeph.now);

    assertRefused(server.ask(THIRD), "budget_exhausted");
    assertThat(server.run(hour(24)).tokens()).hasSize(3);
    zeph.setPolicy("home0", Deployment.policy("{option: once}"));
    assertThat(zeph.reports().budgets("home0", zeph.now + 99 * DAY).get(0).remaining()).isZero();
  }

  @Test
  void backUpAndRestore_overwriteNothing() throws IOException {
    Path backup = backUp();
    Path text = Files.writeString(folder.resolve("notes.txt"), "not a database at all");
    zeph.close();

    assertThatThrownBy(() -> TestLedgers.restore(backup, zeph.directory))
        .hasMessageContaining("already holds a ledger");
    assertThatThrownBy(() -> TestLedgers.restore(text, folder.resolve("new")))
        .hasMessageContaining("not a database");
    zeph.open();
    assertThatThrownBy(() -> zeph.host.backUp(text)).hasMessageContaining("already exists");
  }

  @Test
  @OfFiles
  void secrets_areEncryptedUnderTheKeyFile() throws IOException {
    Path keyFile = folder.resolve("keys/ledger.key");
    zeph.startAnew(folder.resolve("other"), new FileKeyStore(keyFile));
    homes(1);
    String master = new String(zeph.devices.get("home0").credentials.master().expose(), ISO_8859_1);

    assertThat(allFiles().contains(master)).isFalse();
    zeph.keyStore = new FileKeyStore(folder.resolve("lost.key"));
    assertThatThrownBy(zeph::restart).hasMessageContaining("lost.key");
    assertThat(folder.resolve("lost.key")).doesNotExist();
    zeph.keyStore = new MemoryKeyStore(zeph.random);
    assertThatThrownBy(zeph::open).hasMessageContaining("does not open this ledger");
    zeph.keyStore = new FileKeyStore(keyFile);
    zeph.open();
    Credentials kept = zeph.host.change(zeph.now, registry -> registry.credentials("home0"));
    assertThat(kept).isEqualTo(zeph.devices.get("home0").credentials);
  }

  @Test
  @OfFiles
  void deleteStream_leavesItsSealedSecretsInNoFile() throws IOException, SQLException {
    homes(2);
    String sealed;
    try (Connection connection = connect();
        Statement run = connection.createStatement();
        ResultSet row = run.executeQuery("SELECT sealed_state FROM stream WHERE name = 'home0'")) {
      sealed = new String(row.getBytes(1), 0, 64, ISO_8859_1);
    }
    assertThat(allFiles().contains(sealed)).isTrue();

    zeph.host.apply(zeph.now, registry -> registry.deleteStream("home0"));

    assertThat(allFiles().contains(sealed)).isFalse();
  }

  @Test
  @OfFiles
  void erase_leavesNoKeyInTheFilesTheKeyStoreOrARestoredBackup() throws IOException {
    Vault vault = new Vault();
    zeph.startAnew(folder.resolve("other"), vault);
    homes(2);
    String erased = zeph.reports().owner("home0").orElseThrow().controllerId();
    String kept = zeph.reports().owner("home1").orElseThrow().controllerId();
    String handle = "handle of " + erased;
    Path backup = backUp();
    assertThat(allFiles().contains(handle)).isTrue();

    vault.down = true;
    assertThatThrownBy(() -> zeph.host.apply(zeph.now, registry -> registry.erase("home0")))
        .hasMessage("the vault is down");
    assertThat(allFiles().contains(handle)).isFalse();
    vault.down = false;
    zeph.restart();
    assertThat(vault.keys).doesNotContainKey(erased);

    restoreWithoutJournal(backup);
    assertThat(zeph.reports().owners()).extracting(OwnerInfo::name).containsExactly("home1");
    vault.keys.remove(kept);
    assertThatThrownBy(zeph::restart).hasMessageContaining("lacks the key of 'home1'");
  }
}
