package io.zeph.controller.internal;

import static io.zeph.party.internal.ledger.LocalPostgres.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.zeph.controller.PolicyText;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerException;
import io.zeph.party.internal.ledger.LedgerHome;
import io.zeph.party.internal.ledger.LocalPostgres;
import io.zeph.party.internal.ledger.PostgresSettings;
import io.zeph.shared.UnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** What only a ledger in PostgreSQL does. All other tests run on it with -Dzeph.ledger=postgres. */
class PostgresLedgerTest extends HostFixture {
  private final LocalPostgres postgres = LocalPostgres.get();
  private PostgresSettings ledger;

  /** The deployment goes on in PostgreSQL, with all that it has so far. */
  private void move() {
    zeph.close();
    ledger = TestLedgers.inPostgres(zeph.directory);
    zeph.open();
  }

  private LedgerHome homeThatWaits(Duration takeoverAfter) {
    return LedgerFiles.home(
        folder.resolve("standby"),
        new PostgresSettings(
            ledger.url(), ledger.user(), ledger.password(), ledger.schema(), takeoverAfter));
  }

  private static void assertUnavailable(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            UnavailableException.class,
            outage -> assertThat(outage.reason().code()).isEqualTo("ledger_unavailable"))
        .hasMessageContaining("cannot reach the ledger")
        .hasMessageNotContaining(LocalPostgres.PASSWORD);
  }

  @Test
  void move_keepsWhatIsSpentAndWhatIsUnderWay() {
    Server server = zeph.plan(homes(4)).publish();
    server.ask(FIRST);
    List<?> tokens = server.fix(FIRST, 0, 1, 2).tokens();
    server.ask(SECOND);
    long commit = zeph.host.committed();

    move();

    assertThat(zeph.host.suspension()).isEmpty();
    assertThat(zeph.host.committed()).isEqualTo(commit);
    assertThat(server.fix(FIRST, 0, 1, 2).tokens()).hasSize(3).isEqualTo(tokens);
    assertThat(server.fix(FIRST, 0, 1, 2, 3).tokens()).isEmpty();
    assertThat(server.fix(SECOND, 0, 1, 2, 3).tokens()).hasSize(4);
    zeph.setPolicy("home0", PolicyText.PRIVATE);
    assertThat(zeph.host.outbox().get(0).id()).as("ids go on").isGreaterThan(4);
  }

  @Test
  void move_leavesNoWayToStartOnTheWrongLedger() throws IOException {
    Path directory = folder.resolve("file");
    try (Database file = LedgerFiles.open(directory)) {
      ControllerRuntime.open(file, zeph.settings(), zeph.journal, zeph.random, zeph.now).close();
    }
    Path unmoved = Files.copy(directory.resolve("ledger.db"), folder.resolve("unmoved.db"));
    move();
    zeph.close();

    try (LedgerHome taken = LedgerFiles.home(directory, ledger);
        LedgerHome home = LedgerFiles.home(directory, postgres.newSchema())) {
      assertThatThrownBy(home::open).hasMessageContaining("move the ledger there first");
      assertThatThrownBy(() -> home.moveToPostgres("trustee"))
          .hasMessageContaining("not a trustee's");
      assertThatThrownBy(() -> taken.moveToPostgres("controller"))
          .hasMessageContaining("already holds a ledger");
      home.moveToPostgres("controller");
      // As after a crash before the file was renamed.
      Files.copy(unmoved, directory.resolve("ledger.db"));
      home.moveToPostgres("controller");
      assertThat(home.exists()).isTrue();
    }
    assertThatThrownBy(() -> LedgerFiles.open(directory)).hasMessageContaining("has moved");
  }

  @Test
  void backup_restoresIntoEitherEngineAndCatchesUp() {
    move();
    Server server = zeph.plan(homes(4)).publish();
    Path backup = folder.resolve("backup");
    zeph.host.backUp(backup);
    server.result(FIRST);
    zeph.host.apply(zeph.now, registry -> registry.erase("home3"));

    for (String name : List.of("file", "postgres")) {
      zeph.send();
      zeph.close();
      zeph.directory = folder.resolve(name);
      if (name.equals("postgres")) {
        TestLedgers.inPostgres(zeph.directory);
      }
      TestLedgers.restore(backup, zeph.directory);
      zeph.open();

      assertThat(zeph.host.suspension()).isEmpty();
      assertThat(zeph.reports().owners()).hasSize(3);
      assertThat(zeph.reports().releases("home0")).hasSize(1);
      assertThat(server.run(FIRST).tokens()).isEmpty();
    }
  }

  @Test
  void silentHolder_losesItsLockEvenInATransaction_andCannotCommit() {
    Server server = zeph.plan(homes(4)).publish();
    server.ask(FIRST);
    move();
    zeph.close();
    // It would give its first sign of life after an hour.
    try (LedgerHome pausedHome = homeThatWaits(Duration.ofHours(5));
        Database paused = pausedHome.open();
        LedgerHome standby = homeThatWaits(Duration.ofMillis(200))) {
      Ledger old = new Ledger(paused);
      old.update("DELETE FROM claim");
      assertThat(old.exists("SELECT 1 FROM claim")).isFalse();

      zeph.database = await().until(standby::tryOpen, Optional::isPresent).orElseThrow();

      assertUnavailable(old::commit);
      assertUnavailable(paused::requireHeld);
      assertThat(paused.isLost()).isTrue();
    }
    zeph.host =
        ControllerRuntime.open(zeph.database, zeph.settings(), zeph.journal, zeph.random, zeph.now);
    assertThat(server.fix(FIRST, 0, 1, 2).tokens()).hasSize(3);
  }

  @Test
  void idleHolder_keepsItsLock() {
    move();
    zeph.close();
    try (LedgerHome active = homeThatWaits(Duration.ofSeconds(1));
        LedgerHome standby = homeThatWaits(Duration.ofSeconds(1))) {
      try (Database held = active.open()) {
        await().during(Duration.ofMillis(1600)).until(() -> standby.tryOpen().isEmpty());
        held.requireHeld();
        assertThat(standby.peek(reader -> reader.setting("role").orElseThrow()))
            .contains("controller");
      }
      standby.open().close();
    }
  }

  @Test
  void databaseThatIsAway_isNamed_andNothingIsSentOrLost() {
    Server server = zeph.plan(homes(3)).publish();
    move();
    server.ask(FIRST);

    postgres.stop();
    try {
      assertUnavailable(() -> server.fix(FIRST, 0, 1, 2));
      assertUnavailable(zeph::restart);
    } finally {
      postgres.start();
    }

    zeph.open();
    assertThat(server.open(FIRST, server.fix(FIRST, 0, 1, 2).tokens(), 0, 1, 2))
        .containsExactly(3, 33);
  }

  @Test
  void failedTransaction_quotesNoRow_andTheHostRecovers() {
    move();
    Server server = zeph.plan(homes(3)).publish();
    server.ask(FIRST);
    sql(ledger, "ALTER TABLE answer ADD CONSTRAINT is_full CHECK (FALSE)");

    assertThatThrownBy(() -> server.fix(FIRST, 0, 1, 2))
        .isInstanceOf(LedgerException.class)
        .hasMessageContaining("is_full")
        .hasMessageNotContaining(Long.toString(FIRST.start()));
    assertThat(zeph.rows("spent")).isZero();
    sql(ledger, "ALTER TABLE answer DROP CONSTRAINT is_full");
    assertThat(server.fix(FIRST, 0, 1, 2).tokens()).hasSize(3);
  }

  @Test
  void open_refusesANewerVersion_othersTables_andAWrongPassword() {
    move();
    sql(ledger, "INSERT INTO zeph_ledger_version VALUES (99)");
    assertThatThrownBy(zeph::restart).hasMessageContaining("has format version 99");
    sql(ledger, "DROP TABLE zeph_ledger_version");
    assertThatThrownBy(zeph::open).hasMessageContaining("holds other tables");

    PostgresSettings wrong =
        new PostgresSettings(
            ledger.url(), ledger.user(), () -> "hunter2", "x", Duration.ofSeconds(1));
    assertThatThrownBy(LedgerFiles.home(folder, wrong)::open)
        .hasMessageContaining("password authentication failed")
        .hasMessageNotContaining("hunter2");
  }
}
