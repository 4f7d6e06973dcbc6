package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.DAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.GrantRequest;
import io.zeph.controller.OwnerInfo;
import io.zeph.controller.PolicyText;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.ledger.LedgerTable;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A backup is restored, with and without all of its journal. */
class RestoreTest extends CopiesFixture {
  @BeforeEach
  void start() {
    startWith(Keys.APART);
  }

  @Test
  void withItsJournal_keepsEveryChangeSinceTheBackup() {
    homes(5);
    Path backup = backUp();
    zeph.setPolicy("home0", PolicyText.PRIVATE);
    zeph.host.apply(zeph.now, registry -> registry.erase("home1"));
    Credentials replaced =
        zeph.host.change(zeph.now, registry -> registry.replaceDevice("home2", null, null));
    zeph.enrol("new", 1, Deployment.policy(Deployment.AGGREGATE));
    zeph.now += 2 * DAY;

    restore(backup);

    assertThat(zeph.reports().owners())
        .extracting(OwnerInfo::name)
        .containsExactly("home0", "home2", "home3", "home4", "new0");
    assertThat(zeph.host.<Credentials>change(zeph.now, registry -> registry.credentials("home2")))
        .isEqualTo(replaced);
    assertThat(zeph.plan(List.of("home0", "home3", "home4")).publish().verdict(THIRD))
        .isEqualTo("attribute_private");
    assertThat(zeph.plan(List.of("home2", "home3", "home4")).publish().verdict(THIRD))
        .as("the stolen device")
        .isEqualTo("invalid_seals");
    assertThat(zeph.plan(List.of("home3", "home4", "new0")).daily().publish().result(FIRST_DAY))
        .as("the running period")
        .containsExactly(3, 33);
  }

  @Test
  void withItsJournal_hasTheSameRowsAsTheLostLedger() {
    List<String> homes = homes(4);
    Path backup = backUp();
    Server server = zeph.plan(homes).publish();
    List.of(FIRST, THIRD, SECOND).forEach(server::run);
    zeph.now += DAY;
    zeph.host.apply(zeph.now, registry -> registry.grants().grant(care("home0"), false));
    zeph.host.apply(
        zeph.now,
        registry -> {
          registry.erase("home3");
          registry.createOwners(List.of("home3"));
        });
    zeph.host.apply(zeph.now, registry -> registry.deleteStream("home2"));
    zeph.send();
    List<String> lost = journalledRows();

    restore(backup);

    assertThat(journalledRows()).hasSizeGreaterThan(10).isEqualTo(lost);
  }

  @Test
  void withItsJournal_sendsWhatTheLostLedgerHadNotSent() {
    homes(2);
    Path backup = backUp();
    zeph.host.apply(zeph.now, registry -> registry.erase("home0"));
    zeph.host.publish();
    zeph.annotations.clear();

    restore(backup);
    zeph.send();

    assertThat(zeph.annotations)
        .singleElement()
        .matches(sent -> sent.stream().equals("home0") && sent.epochs().isEmpty());
  }

  @Test
  void withABrokenChain_aStreamAnnouncesReleasesAndGrantsNothingUntilItIsConfirmed() {
    Server server = zeph.plan(homes(3)).publish();
    Path backup = backUp();
    long gap = journal.end();
    zeph.setPolicy("home0", PolicyText.PRIVATE);
    server.run(FIRST);
    journal.drop(gap, gap + 1);
    zeph.annotations.clear();

    restore(backup);
    zeph.host.apply(zeph.now, registry -> registry.replaceDevice("home1", null, null));
    zeph.restart();

    assertRefused(server.ask(THIRD), "suspended");
    assertThat(zeph.annotations).isEmpty();
    assertThatThrownBy(
            () ->
                zeph.host.apply(zeph.now, registry -> registry.grants().grant(care("home0"), true)))
        .hasMessageContaining("suspended");
    assertThatThrownBy(
            () ->
                zeph.host.apply(zeph.now, registry -> registry.grants().pass("home0", readerKey())))
        .hasMessageContaining("suspended");

    zeph.host.apply(zeph.now, registry -> registry.confirm("home2"));

    assertThat(server.ask(THIRD).verdicts())
        .containsExactlyInAnyOrder("suspended", "suspended", "ready");
    assertThat(zeph.annotations).extracting(Annotation::stream).containsExactly("home2");
    assertThat(zeph.reports().stream("home0").orElseThrow().suspended()).isTrue();
    assertThat(zeph.host.suspension().orElseThrow().streams()).isEqualTo(2);
  }

  @Test
  void withABrokenChain_aDeletionThatWasNotYetSentStillIs() {
    homes(1);
    zeph.host.apply(zeph.now, registry -> registry.deleteStream("home0"));
    Path backup = folder.resolve("backup");
    zeph.host.backUp(backup);

    restore(backup);

    assertThat(suspension()).isNotEmpty();
    assertThat(zeph.host.outbox())
        .map(entry -> entry.message().value().toArray())
        .filteredOn(Resend.FORMAT::matches)
        .map(copy -> (Resend.Copy) Resend.FORMAT.decode(copy))
        .map(copy -> copy.open(Deployment.TOPICS, zeph.service).orElseThrow())
        .map(order -> SignedCommand.FORMAT.decode(order).body().command())
        .hasAtLeastOneElementOfType(StorageCommand.Delete.class);
  }

  @Test
  void aSuspension_reachesTheNextRestoreToo() {
    homes(2);
    Path backup = backUp();
    zeph.setPolicy("home0", PolicyText.PRIVATE);
    zeph.send();
    journal.drop(0, journal.end());
    restore(backup);
    zeph.host.apply(zeph.now, registry -> registry.confirm("home1"));
    zeph.send();

    restore(backup);

    assertThat(zeph.host.suspension().orElseThrow().streams()).isOne();
  }

  @Test
  void backupOlderThanTheJournal_isSuspended() {
    homes(1);
    Path backup = backUp();
    zeph.now += Topics.JOURNAL_RETENTION.toMillis() + 1;

    restore(backup);

    assertThat(suspension()).contains("older than the journal");
  }

  @Test
  void freshBackupOfALedgerThatWasIdleForAMonth_isNotSuspended() {
    homes(1);
    long expired = journal.end();
    zeph.now += Topics.JOURNAL_RETENTION.toMillis() + DAY;
    Path backup = backUp();
    journal.drop(0, expired);

    restore(backup);

    assertThat(suspension()).isEmpty();
  }

  @Test
  void keyFileFromBeforeTheBackup_opensLaterOwners_butIsNoWitness() throws IOException {
    Path early = Files.copy(folder.resolve("ledger.key"), folder.resolve("early.key"));
    homes(2);
    Path backup = backUp();
    Files.copy(early, folder.resolve("ledger.key"), StandardCopyOption.REPLACE_EXISTING);

    restore(backup);

    assertThat(zeph.reports().owners()).hasSize(2);
    assertThat(suspension()).contains("no witness");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void witnessThatSaysNothingWasMissed_countsOnlyBesideTheJournal(boolean journalLost) {
    homes(1);
    Path backup = backUp();
    if (journalLost) {
      journal.drop(0, journal.end());
    }

    restore(backup);

    assertThat(zeph.host.suspension().isPresent()).isEqualTo(journalLost);
  }

  @Test
  void erasedOwner_opensNeitherFromTheBackupNorFromTheJournal() {
    homes(2);
    Path backup = backUp();
    zeph.enrol("new", 2, PolicyText.PRIVATE);
    long erasures = journal.end();
    zeph.host.apply(zeph.now, registry -> List.of("home0", "new0").forEach(registry::erase));
    zeph.send();
    journal.drop(erasures, journal.end());

    restore(backup);

    assertThat(zeph.reports().owners())
        .extracting(OwnerInfo::name)
        .containsExactly("home1", "new1");
  }

  @Test
  void erasureInTheJournal_destroysTheKeyInAKeyFileThatWasRolledBack() {
    startWith(Keys.IN_THE_FOLDER);
    homes(2);
    String keyId = zeph.reports().owner("home0").orElseThrow().controllerId();
    Path copy = copyFolder();
    zeph.host.apply(zeph.now, registry -> registry.erase("home0"));
    zeph.send();

    switchTo(copy);

    assertThat(zeph.reports().owners()).extracting(OwnerInfo::name).containsExactly("home1");
    assertThat(keyStoreFor(copy).unwrap(keyId, new byte[0])).isEmpty();
  }

  private String readerKey() {
    return ReaderText.formatKey(freshKeys());
  }

  private GrantRequest care(String home) {
    return new GrantRequest(
        home,
        "care",
        readerKey(),
        List.of(home),
        List.of("use"),
        Deployment.at(0),
        null,
        null,
        false);
  }

  /** It fences off the host. */
  private List<String> journalledRows() {
    Ledger ledger = new Ledger(zeph.database);
    List<String> rows = new ArrayList<>();
    for (LedgerTable table : ledger.tables().values()) {
      if (!table.name().equals("outbox")) {
        rows.addAll(
            ledger.query(
                "SELECT * FROM %s t WHERE %s".formatted(table.name(), table.isJournalled("t")),
                row -> {
                  Object[] cells = new Object[table.columns().size()];
                  for (int i = 0; i < cells.length; i++) {
                    cells[i] = row.getObject(i + 1);
                  }
                  return table.name() + Arrays.deepToString(cells);
                }));
      }
    }
    return rows.stream().sorted().toList();
  }
}
