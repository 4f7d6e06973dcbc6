package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.HOUR;
import static io.zeph.controller.internal.Deployment.hour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.party.internal.journal.JournalLog;
import io.zeph.party.internal.journal.MemoryJournal;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Topics;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The order of a commit's steps, and a journal in the hands of a dishonest server. */
class JournalTest extends CopiesFixture {
  /** Where a commit is cut short. */
  enum Crash {
    BEFORE_WITNESS,
    AFTER_WITNESS,
    BEFORE_JOURNAL,
    AFTER_JOURNAL
  }

  /** A witness and a journal that fail at one point, and remember what was written. */
  private final class Faulty implements PartyKeyStore.Witness, JournalLog {
    final PartyKeyStore.Witness witness = zeph.keyStore.witness().orElseThrow();
    final List<Bytes> written = new ArrayList<>();
    String ledgerId = "";
    @Nullable Crash at;

    Faulty() {
      zeph.keyStore = withWitness(zeph.keyStore, Optional.of(this));
      zeph.journal = this;
      zeph.restart();
    }

    @Override
    public Optional<byte[]> read(String ledger) {
      return witness.read(ledger);
    }

    @Override
    public void read(String ledger, long from, long until, Reader reader) {
      journal.read(ledger, from, until, reader);
    }

    @Override
    public boolean compareAndSet(String ledger, byte[] expected, byte[] next) {
      pass(Crash.BEFORE_WITNESS);
      boolean set = witness.compareAndSet(ledger, expected, next);
      pass(Crash.AFTER_WITNESS);
      return set;
    }

    @Override
    public long append(String ledger, List<Bytes> records) {
      pass(Crash.BEFORE_JOURNAL);
      ledgerId = ledger;
      written.addAll(records);
      long offset = journal.append(ledger, records);
      pass(Crash.AFTER_JOURNAL);
      return offset;
    }

    @Override
    public long end(String ledger) {
      return journal.end();
    }

    private void pass(Crash point) {
      if (point == at) {
        throw new ZephException("cut short");
      }
    }
  }

  private Faulty faulty;

  @BeforeEach
  void start() {
    startWith(Keys.APART);
    zeph.send();
    faulty = new Faulty();
  }

  @ParameterizedTest
  @EnumSource
  void crashBetweenTwoSteps_sendsNothing_andLosesNothing(Crash crash) {
    assertRecovers(crash, zeph::restart);
  }

  @ParameterizedTest
  @EnumSource
  void failureOfOneStep_sendsNothing_andIsMadeUpFor(Crash crash) {
    assertRecovers(crash, () -> {});
  }

  private void assertRecovers(Crash crash, Runnable then) {
    Server server = zeph.plan(homes(4)).publish();
    Path backup = backUp();
    server.ask(FIRST);
    faulty.at = crash;
    assertThatThrownBy(() -> server.fix(FIRST, 0, 1, 2, 3)).hasMessage("cut short");
    faulty.at = null;

    then.run();

    assertThat(server.fix(FIRST, 0, 1, 2).tokens()).isEmpty();
    assertThat(server.open(FIRST, server.fix(FIRST, 0, 1, 2, 3).tokens(), 0, 1, 2, 3))
        .containsExactly(4, 46);
    restore(backup);
    assertRefused(server.ask(FIRST), "interval_spent");
  }

  @ParameterizedTest
  @EnumSource(names = {"BEFORE_WITNESS", "BEFORE_JOURNAL"})
  void outbox_waitsForTheWitnessAndTheJournal(Crash crash) {
    homes(1);
    faulty.at = crash;

    assertThatThrownBy(
            () -> {
              zeph.setPolicy("home0", PolicyText.PRIVATE);
              zeph.host.outbox();
            })
        .hasMessage("cut short");

    assertThatThrownBy(zeph.host::outbox).hasMessage("cut short");
  }

  @Test
  void ledger_neverRunsTwoCommitsAheadOfItsWitness() {
    homes(2);
    faulty.at = Crash.BEFORE_WITNESS;
    long before = zeph.host.committed();

    for (String home : List.of("home0", "home1")) {
      assertThatThrownBy(() -> zeph.setPolicy(home, PolicyText.PRIVATE)).hasMessage("cut short");
    }

    assertThat(zeph.host.committed()).isEqualTo(before + 1);
  }

  @Test
  void start_movesTheWitnessBeforeItCommitsAgain() {
    homes(1);
    faulty.at = Crash.BEFORE_WITNESS;
    assertThatThrownBy(() -> zeph.setPolicy("home0", PolicyText.PRIVATE)).hasMessage("cut short");
    // A start under another service key has something to commit.
    zeph.service = PrivateKeys.generate(zeph.random);

    assertThatThrownBy(zeph::restart).hasMessage("cut short");

    assertThat(zeph.rows("unsent_entry")).isOne();
  }

  @Test
  void window_costsOneRecordThatDoesNotGrow_andIdlingNone() {
    Server server = zeph.plan(homes(10)).publish();
    server.run(FIRST);
    faulty.written.clear();

    for (int hour = 1; hour <= 10; hour++) {
      assertThat(server.run(hour(hour)).tokens()).hasSize(10);
      zeph.now += HOUR;
      zeph.send();
      zeph.restart();
    }

    assertThat(faulty.written).hasSize(10).allMatch(record -> record.length() < 200 + 10 * 120);
    assertThat(zeph.rows("unsent_entry")).isZero();
  }

  @Test
  void records_showNoNameOrKeyId() {
    homes(1);
    String keyId = zeph.reports().owner("home0").orElseThrow().controllerId();

    assertThat(faulty.written)
        .isNotEmpty()
        .map(Bytes::hex)
        .noneMatch(hex -> hex.contains(keyId) || hex.contains(Bytes.utf8("home0").hex()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void largeCommit_isSplit_andCountsOnlyWithAllItsParts(boolean partLost) {
    Path backup = backUp();
    long first = journal.end();
    commitFortyLargeSchemas();
    assertThat(faulty.written)
        .hasSizeGreaterThan(2)
        .allMatch(record -> record.length() < Topics.MAX_MESSAGE_BYTES);
    if (partLost) {
      journal.drop(first + 1, first + 2);
    }

    restore(backup);

    assertThat(zeph.reports().schemas()).hasSize(partLost ? 1 : 41);
  }

  /** Or a ledger would have to hold a month of a large host's parts in memory. */
  @Test
  void part_isKeptOnlyForTheEntryThatIsNext() {
    Path backup = backUp();
    long first = journal.end();
    homes(1);
    int small = faulty.written.size();
    commitFortyLargeSchemas();
    journal.drop(first, journal.end());
    List<Bytes> shown = new ArrayList<>(faulty.written);
    shown.add(0, shown.remove(small));
    journal.append(faulty.ledgerId, shown);

    restore(backup);

    assertThat(suspension()).contains("does not lead from");
  }

  @Test
  void junkAndCopiesInTheJournal_changeNothing() {
    Server server = zeph.plan(homes(3)).publish();
    Path backup = backUp();
    server.run(FIRST);
    List<Bytes> noise = new ArrayList<>(faulty.written);
    Collections.reverse(noise);
    for (Bytes record : faulty.written) {
      noise.addAll(List.of(altered(record), record.prefix(5), Bytes.EMPTY));
    }
    journal.append(faulty.ledgerId, noise);
    assertThat(server.result(SECOND)).containsExactly(3, 33);

    restore(backup);

    assertRefused(server.ask(SECOND), "interval_spent");
    assertThat(server.result(THIRD)).containsExactly(3, 33);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void alteredEntry_breaksTheChain(int position) {
    Server server = zeph.plan(homes(3)).publish();
    Path backup = backUp();
    long first = journal.end();
    faulty.written.clear();
    List.of(FIRST, SECOND, THIRD).forEach(server::run);
    journal.drop(first, journal.end());
    List<Bytes> shown = new ArrayList<>(faulty.written);
    shown.set(position, altered(shown.get(position)));
    journal.append(faulty.ledgerId, shown);

    restore(backup);

    assertThat(suspension()).contains("does not lead from");
  }

  @Test
  void topicMadeAnew_isWrittenFromItsStart_andStillShowsARollback() {
    startWith(Keys.IN_THE_FOLDER);
    Server server = zeph.plan(homes(3)).publish();
    Path copy = copyFolder();
    zeph.journal = new MemoryJournal();
    zeph.restart();
    server.run(FIRST);

    switchTo(copy);

    assertRefused(server.ask(FIRST), "interval_spent");
  }

  private void commitFortyLargeSchemas() {
    String padded = Deployment.YAML + "# padding\n".repeat(3000);
    zeph.host.apply(
        zeph.now,
        registry ->
            IntStream.range(0, 40)
                .forEach(
                    i -> registry.registerSchema("schema", padded.replace("Meter", "Meter" + i))));
    zeph.send();
  }

  private static Bytes altered(Bytes record) {
    byte[] bytes = record.toArray();
    bytes[bytes.length / 2] ^= 1;
    return Bytes.wrap(bytes);
  }
}
