package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.PolicyText;
import io.zeph.party.internal.journal.SupersededException;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.runtime.PartySettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A ledger's folder is copied, and the copy is put back or runs beside it. */
class RollbackTest extends CopiesFixture {
  @ParameterizedTest
  @EnumSource(names = {"IN_THE_FOLDER", "APART"})
  void copyPutBack_refusesTheReleasedHour_andClosesNothingElse(Keys keys) {
    startWith(keys);
    Server server = zeph.plan(homes(4)).publish();
    server.ask(SECOND);
    Path copy = copyFolder();
    assertThat(server.fix(SECOND, 0, 1, 2, 3).tokens()).hasSize(4);

    switchTo(copy);

    assertRefused(zeph.send(), "interval_spent");
    assertRefused(server.fix(SECOND, 0, 1, 2), "already_answered");
    assertThat(server.result(FIRST)).containsExactly(4, 46);
  }

  @ParameterizedTest
  @EnumSource
  void copyPutBack_drawsNoFreshNoiseFromASpentBudget(Keys keys) {
    startWith(keys);
    Server server = zeph.plan(homes(3, "once")).noisy(3).publish();
    Path copy = copyFolder();
    assertThat(server.run(FIRST).tokens()).hasSize(3);

    switchTo(copy);
    zeph.host.confirmAll(zeph.now);

    assertThat(server.run(FIRST).tokens()).isEmpty();
    assertRefused(server.ask(THIRD), "budget_exhausted");
  }

  @Test
  void withoutAWitness_aRestartSuspendsNothing_andARollbackEverything() {
    startWith(Keys.WITHOUT_WITNESS);
    Server server = zeph.plan(homes(3)).publish();
    Path copy = copyFolder();
    assertThat(server.result(FIRST)).containsExactly(3, 33);

    switchTo(copy);

    assertThat(suspension()).contains("no witness");
    assertRefused(server.ask(THIRD), "suspended");
  }

  @Test
  void copyPutBack_andTheJournalHidden_isNoticedByTheWitness() {
    startWith(Keys.APART);
    Server server = zeph.plan(homes(4)).publish();
    Path copy = copyFolder();
    long end = journal.end();
    server.run(FIRST);
    journal.drop(end, journal.end());

    switchTo(copy);
    assertThat(suspension()).contains("does not lead from");
    zeph.host.confirmAll(zeph.now);

    assertRefused(server.ask(FIRST), "before_restore");
  }

  @ParameterizedTest
  @EnumSource
  void twoLiveCopies_onlyTheFirstReleases_andTheOtherStaysStopped(Keys keys) {
    startWith(keys);
    Server server = zeph.plan(homes(4)).publish();
    server.ask(FIRST);
    Path copy = copyFolder();
    List<byte[]> smallerSet = List.of(server.members(FIRST, 0, 1, 2));

    try (Database database = LedgerFiles.open(copy)) {
      try (ControllerRuntime twin = open(database, copy)) {
        assertThat(server.fix(FIRST, 0, 1, 2, 3).tokens()).hasSize(4);

        assertThatThrownBy(() -> twin.process(smallerSet, zeph.now))
            .isInstanceOf(SupersededException.class);
        assertThatThrownBy(() -> twin.process(smallerSet, zeph.now))
            .isInstanceOf(SupersededException.class);
        assertThatThrownBy(twin::outbox).isInstanceOf(SupersededException.class);
      }
      assertThatThrownBy(() -> open(database, copy))
          .hasMessageContaining("another copy of this ledger");
    }
    assertThat(server.result(SECOND)).containsExactly(4, 46);
  }

  @Test
  void twoLiveCopies_whomTheServerShowsTwoJournals_areToldApartByTheWitness() {
    startWith(Keys.APART);
    Server server = zeph.plan(homes(4)).publish();
    server.ask(FIRST);
    Path copy = copyFolder();

    try (Database database = LedgerFiles.open(copy);
        ControllerRuntime twin =
            ControllerRuntime.open(
                database, zeph.settings(), journal.copy(), zeph.random, zeph.now)) {
      server.fix(FIRST, 0, 1, 2, 3);

      assertThatThrownBy(() -> twin.process(List.of(server.members(FIRST, 0, 1, 2)), zeph.now))
          .isInstanceOf(SupersededException.class);
    }
  }

  @ParameterizedTest
  @EnumSource
  void copyThatCrashedOnTheLosingBranch_sendsNoneOfItsTokens(Keys keys) {
    startWith(keys);
    Server server = zeph.plan(homes(4)).publish();
    server.ask(FIRST);
    Path copy = copyFolder();
    PartyKeyStore own = zeph.keyStore;
    zeph.keyStore = withWitness(keyStoreFor(copy), Optional.empty());
    try (Database database = LedgerFiles.open(copy);
        ControllerRuntime twin =
            ControllerRuntime.open(database, zeph.settings(), journal, zeph.random, zeph.now)) {
      assertThat(twin.decide(List.of(server.members(FIRST, 0, 1, 2)), zeph.now)).isNotEmpty();
    }
    zeph.keyStore = own;
    server.fix(FIRST, 0, 1, 2, 3);

    switchTo(copy);

    assertThat(suspension()).contains("does not bear out");
    zeph.host.confirmAll(zeph.now);
    assertThat(server.fix(FIRST, 0, 1, 2).tokens()).isEmpty();
  }

  @Test
  void stoppedCopy_restoredAsABackup_takesOverSuspended() {
    startWith(Keys.APART);
    Server server = zeph.plan(homes(3)).publish();
    Path copy = copyFolder();
    try (Database database = LedgerFiles.open(copy);
        ControllerRuntime twin = open(database, copy)) {
      server.run(FIRST);
      assertThatThrownBy(
              () ->
                  twin.apply(zeph.now, registry -> registry.setPolicy("home0", PolicyText.PRIVATE)))
          .isInstanceOf(SupersededException.class);
    }

    restore(copy.resolve(Database.FILE_NAME));

    assertRefused(server.ask(THIRD), "suspended");
  }

  private ControllerRuntime open(Database database, Path directory) {
    PartyKeyStore own = zeph.keyStore;
    zeph.keyStore = keyStoreFor(directory);
    PartySettings settings = zeph.settings();
    zeph.keyStore = own;
    return ControllerRuntime.open(database, settings, journal, zeph.random, zeph.now);
  }
}
