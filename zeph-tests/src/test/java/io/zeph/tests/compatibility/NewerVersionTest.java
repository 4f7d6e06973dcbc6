package io.zeph.tests.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.cli.internal.config.KeyFile;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.http.TokenFile;
import io.zeph.controller.PrivacyController;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.party.internal.ledger.Database;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.wire.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each party, given one thing that a later release wrote, stops and names it. */
class NewerVersionTest extends OnFixtures {
  static final int NEWER = Format.NEWEST_VERSION + 1;

  static byte[] raised(byte[] value) {
    byte[] newer = value.clone();
    newer[1] = NEWER;
    return newer;
  }

  static List<Declared> tables() throws IOException {
    return Declared.releasedIn(Fixtures.COMMITTED).stream().filter(Declared::table).toList();
  }

  @ParameterizedTest
  @MethodSource("tables")
  void transformer_newerTable_stops(Declared table) throws IOException {
    Snapshot snapshot = firstWith(table);

    assertRefused(
        table.name(),
        () -> {
          startTransformer(
              snapshot, value -> table.tryRead(value).isPresent() ? raised(value) : value);
          startController(unpackLedger(snapshot));
          // A command's id is looked up only when it comes again.
          Story.requestLaunch(world, "live", "SUM(level)" + Story.MINUTES);
          Diary.repeatAnOrder(world);
          world.runUntil(Story.minute(3));
          // A budget is looked up only for another round.
          Story.requestLaunch(world, "again", Story.NOISY);
          world.settle();
          Diary.total(world);
        });
  }

  @Test
  void controller_newerLedger_refusesAndLeavesIt() throws Exception {
    Path directory = unpackLedger(fixtures.lastSnapshot());
    Path file = directory.resolve(Database.FILE_NAME);
    execute(file, "PRAGMA user_version = " + NEWER);
    byte[] before = Files.readAllBytes(file);

    assertRefused("the ledger " + file, () -> LedgerFiles.open(directory));
    assertThat(file).hasBinaryContent(before);
  }

  @Test
  void restore_newerBackup_refuses() throws SQLException {
    execute(fixtures.backup(), "PRAGMA user_version = " + NEWER);

    assertRefused(
        fixtures.backup().toString(),
        () -> PrivacyController.restore(fixtures.backup(), scratch.resolve("restored")));
  }

  @Test
  void controller_newerSealedSecret_refuses() throws Exception {
    Path directory = unpackLedger(fixtures.lastSnapshot());
    execute(
        directory.resolve(Database.FILE_NAME),
        "UPDATE owner SET wrapped_seed = unhex('03' || substr(hex(wrapped_seed), 3))");
    world = fixtures.emptyWorld(2, Story.minute(3));

    assertRefused("a stored secret", () -> startController(directory));
  }

  @Test
  void controller_newerKeyFile_refuses() throws IOException {
    Files.write(fixtures.keyFile(), raised(Files.readAllBytes(fixtures.keyFile())));

    assertRefused("key file", () -> resume(fixtures.lastSnapshot()));
  }

  @ParameterizedTest
  @CsvSource({"checkpoint, producer state directory", "journal, producer journal entry"})
  void producer_newerState_refuses(String prefix, String name) throws IOException {
    for (Path file : fixtures.filesIn(fixtures.producerState())) {
      if (file.getFileName().toString().startsWith(prefix)) {
        FirstFrame.replace(file, raised(FirstFrame.read(file)));
      }
    }

    assertRefused(name, this::openProducer);
  }

  @Test
  void producer_newerCredentials_refuses() throws IOException {
    byte[] encoded =
        Credentials.FORMAT.encode(Credentials.fromText(Files.readString(fixtures.credentials())));
    Files.writeString(
        fixtures.credentials(),
        "zeph-credentials:" + Base64.getUrlEncoder().encodeToString(raised(encoded)));

    assertRefused("credential", this::openProducer);
  }

  @Test
  void server_newerServiceKey_refuses() throws IOException {
    Path file = replace(fixtures.deployment().resolve("service.key"), "-v1:", "-v" + NEWER + ":");

    assertRefused(file + ": the key", () -> KeyFile.read(file));
  }

  @Test
  void daemon_newerTokenFile_refuses() throws IOException {
    Path file = replace(fixtures.tokenFile(), "\"version\" : 1", "\"version\" : " + NEWER);

    assertRefused("the token file", () -> new TokenFile(file).callers());
  }

  @Test
  void replay_newerDataDirectory_refuses() throws IOException {
    replace(
        fixtures.deployment().resolve("deployment.properties"), "version=1", "version=" + NEWER);

    assertRefused("the deployment", () -> DeploymentFolder.open(fixtures.deployment()));
  }

  private static void assertRefused(String name, ThrowingCallable opening) {
    assertThatThrownBy(opening)
        .hasMessageContaining(
            name + " has format version " + NEWER + ", and this release of Zeph reads version");
  }

  private static Snapshot firstWith(Declared table) throws IOException {
    for (Path file : ResumeTest.snapshots()) {
      Snapshot snapshot = Snapshot.read(file);
      if (snapshot.storedValues().anyMatch(value -> table.tryRead(value).isPresent())) {
        return snapshot;
      }
    }
    throw new AssertionError("no snapshot holds the table " + table);
  }

  private void openProducer() throws IOException {
    OfflineDevice.open(
            fixtures, (deployment, stream, record) -> CompletableFuture.completedFuture(null))
        .close();
  }

  private static Path replace(Path file, String old, String text) throws IOException {
    return Files.writeString(file, Files.readString(file).replace(old, text));
  }

  private static void execute(Path database, String statement) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database);
        Statement sql = connection.createStatement()) {
      sql.execute(statement);
    }
  }
}
