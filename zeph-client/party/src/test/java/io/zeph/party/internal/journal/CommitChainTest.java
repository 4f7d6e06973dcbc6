package io.zeph.party.internal.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.party.internal.ledger.Backups;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Topics;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whether a ledger is current, behind, forked or broken. Commit 1 is the one of its first start.
 */
class CommitChainTest {
  private static final Recovery CAUGHT_UP = new Recovery(true, null);
  private static final String OWNER = "ab".repeat(16);
  private static final String LARGE = "x".repeat(Topics.MAX_MESSAGE_BYTES / 2);

  /** Remembers its calls, and can lose the answer to a write. */
  private static final class Topic implements JournalLog {
    final MemoryJournal records = new MemoryJournal();
    final List<List<Bytes>> writes = new ArrayList<>();
    final List<Long> readsFrom = new ArrayList<>();
    String id = "";
    boolean losesAnswers;

    @Override
    public long append(String ledger, List<Bytes> values) {
      id = ledger;
      writes.add(values);
      long offset = records.append(ledger, values);
      if (losesAnswers) {
        throw new ZephException("no answer");
      }
      return offset;
    }

    @Override
    public long end(String ledger) {
      return records.end();
    }

    @Override
    public void read(String ledger, long from, long until, Reader reader) {
      readsFrom.add(from);
      records.read(ledger, from, until, reader);
    }
  }

  private final Topic topic = new Topic();
  private SecureRandom random;
  private LedgerCopy first;

  @BeforeEach
  void start() throws NoSuchAlgorithmException {
    random = SecureRandom.getInstance("SHA1PRNG");
    random.setSeed(3);
    first = new LedgerCopy(new MemoryKeyStore(random), topic, random);
    assertThat(first.open()).isEqualTo(Recovery.CURRENT);
    first.release("2");
    topic.readsFrom.clear();
  }

  @Test
  void restart_readsOnlyWhatItHasNotWritten_andWritesNothing() {
    first.chain.tidy();
    first.commit();
    first.chain.tidy();
    assertThat(first.ledger.isWriting()).isFalse();
    assertThat(first.rows("unsent_entry")).isZero();

    assertThat(first.open()).isEqualTo(Recovery.CURRENT);
    first.publish();

    assertThat(topic.readsFrom).containsExactly(2L);
    assertThat(topic.writes).hasSize(2);
    assertThat(first.chain.committed()).isEqualTo(2);
  }

  @Test
  void newLedger_skipsWhatOthersHaveWritten() {
    new LedgerCopy(first.keys, topic, random).open();

    assertThat(topic.readsFrom).containsExactly(2L);
  }

  @Test
  void restart_afterTheJournalHasExpired_isCurrent() {
    topic.records.drop(0, 2);

    assertThat(first.open()).isEqualTo(Recovery.CURRENT);
  }

  @Test
  void restart_writesTheEntriesThatTheJournalLacks() {
    LedgerCopy backup = first.backUp();
    first.commit("3");
    first.commit("4");

    assertThat(first.open()).isEqualTo(Recovery.CURRENT);
    assertThat(first.chain.published()).isEqualTo(2);
    first.publish();

    assertThat(backup.open()).isEqualTo(CAUGHT_UP);
    assertThat(backup.value()).isEqualTo("4");
  }

  @Test
  void restart_doesNotWriteAgainWhatGotThrough() {
    assertThat(first.rows("unsent_entry")).isPositive();

    first.open();

    assertThat(first.chain.published()).isEqualTo(2);
  }

  @Test
  void entries_costNoReadWhileNobodyElseWrites() {
    first.release("3", LARGE);

    assertThat(topic.writes).hasSize(5).allMatch(records -> records.size() == 1);
    assertThat(topic.readsFrom).isEmpty();
  }

  @Test
  void idleLedger_writesOneEntryADay() {
    long day = Duration.ofDays(1).toMillis();
    List<Long> numbers = new ArrayList<>();
    for (long later : new long[] {day - 1, day, day + 1}) {
      first.chain.renewIfDue(first.now + later);
      first.commit();
      numbers.add(first.chain.committed());
    }

    assertThat(numbers).containsExactly(2L, 3L, 3L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void copyThatIsBehind_catchesUpOnce(boolean witnessCopied) {
    LedgerCopy copy = witnessCopied ? first.copyWithItsKeyStore() : first.copy();
    first.release(LARGE, "4");

    assertThat(copy.open()).isEqualTo(CAUGHT_UP);

    assertThat(copy.value()).isEqualTo("4");
    assertThat(copy.chain.published()).isEqualTo(4);
    assertThat(copy.open()).isEqualTo(Recovery.CURRENT);
  }

  @Test
  void copyThatIsBehind_withAWitnessThatIsOlderStill_hasLostCommits() {
    MemoryKeyStore old = first.keys.copy();
    first.release("3");
    LedgerCopy copy = first.copy();
    copy.keys = old;
    first.release("4");

    assertThat(copy.open().loss()).contains("no witness");
  }

  @Test
  void copyThatIsBehind_withoutAWitness_hasLostCommits() {
    LedgerCopy copy = first.copy();
    copy.hasWitness = false;
    first.release("3");

    assertThat(copy.open().loss()).contains("no witness");
    assertThat(copy.open()).isEqualTo(Recovery.CURRENT);
  }

  @Test
  void brokenChain_isFollowedUpToItsGap_andTheNextNumberIsAboveAll() {
    LedgerCopy copy = first.copy();

    first.release("3", "4", "5");
    topic.records.drop(3, 4);

    assertThat(copy.open().loss()).endsWith("from the ledger's commit 3 to commit 5");

    assertThat(copy.value()).isEqualTo("3");
    assertThat(copy.chain.committed()).isEqualTo(6);
  }

  @Test
  void brokenChain_dropsTheRepliesThatWereStored() {
    LedgerCopy copy = first.copy();
    copy.ledger.update("INSERT INTO answer (plan) VALUES (?)", new byte[1]);
    copy.ledger.update("INSERT INTO outbox (topic) VALUES ('zeph.replies')");
    copy.ledger.commit();
    first.commit("3");

    copy.open();

    assertThat(copy.rows("answer") + copy.rows("outbox")).isZero();
  }

  @Test
  void journalThatIsCutShort_isReadFromItsStartOnce() {
    LedgerCopy copy = first.copy();
    first.release("3");
    Topic anew = new Topic();
    copy.log = anew;

    assertThat(copy.open().loss()).endsWith("from the ledger's commit 2 to commit 3");
    assertThat(anew.readsFrom).containsExactly(0L);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1})
  void backup_countsForAsLongAsTheJournalKeepsEntries(long overdue) {
    LedgerCopy backup = first.backUp();
    backup.now += Topics.JOURNAL_RETENTION.toMillis() + overdue;

    assertThat(backup.open().loss())
        .isEqualTo(overdue == 0 ? null : "the backup is older than the journal's 30 days");
  }

  @Test
  void backup_whoseLastCommitTheJournalLacks_hasLostCommits() {
    LedgerCopy backup = first.backUp();
    topic.records.drop(1, 2);

    assertThat(backup.open().loss()).contains("does not bear out");
  }

  @Test
  void backup_whoseLastCommitHasExpired_followsTheLaterOnes() {
    LedgerCopy backup = first.backUp();
    first.release("3");
    topic.records.drop(0, 2);

    assertThat(backup.open()).isEqualTo(CAUGHT_UP);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void journalOfAnotherBranchThanTheWitness_isNotBelieved(boolean copiedOnIt) {
    LedgerCopy twin = first.copyWithItsKeyStore();
    twin.open();
    if (copiedOnIt) {
      twin.release("3'");
    }
    LedgerCopy copy = twin.copy();
    copy.keys = first.keys;
    twin.release("4'", "5'");
    first.commit("3");

    assertThat(copy.open().loss()).contains("does not bear out");
  }

  @Test
  void ofTwoEntriesWithOneNumber_theWitnessNamesTheOneThatCounts() {
    LedgerCopy copy = first.copy();
    LedgerCopy twin = first.copyWithItsKeyStore();
    first.log = topic.records.copy();
    first.open();
    twin.open();
    twin.release("3'");
    first.release("3");
    first.log.read(
        topic.id, 2, 3, (offset, record) -> topic.append(topic.id, List.of(Bytes.of(record))));

    assertThat(copy.open()).isEqualTo(CAUGHT_UP);
    assertThat(copy.value()).isEqualTo("3");
  }

  @Test
  void copyWhoseUnsentEntryHasARival_hasLostCommits() {
    LedgerCopy twin = first.copyWithItsKeyStore();
    twin.open();
    twin.commit("3'");
    twin.commit("4'");
    first.release("3");

    assertThat(twin.open())
        .isEqualTo(
            new Recovery(
                true, "the journal or the witness does not bear out the ledger's commit 4"));
  }

  @Test
  void copyThatLosesInTheJournal_stopsForGood_unlessItIsRestored() {
    LedgerCopy twin = first.copyWithItsKeyStore();
    twin.open();
    first.release("3");

    assertThatThrownBy(() -> twin.release("3'")).isInstanceOf(SupersededException.class);
    assertThatThrownBy(twin::publish).isInstanceOf(SupersededException.class);

    assertThat(topic.writes).hasSize(4);
    assertThatThrownBy(twin::open).isInstanceOf(SupersededException.class);
    first.release("4");
    twin.ledger.putSetting(Backups.MARK, "true");
    twin.ledger.commit();
    assertThat(twin.open().loss()).isNotNull();
    assertThat(twin.open()).isEqualTo(Recovery.CURRENT);
  }

  @Test
  void copyThatLosesTheWitness_storesNoFurtherCommit() {
    LedgerCopy twin = first.copy();
    twin.open();
    twin.keyStoreDown = true;
    assertThatThrownBy(() -> twin.commit("3'")).hasMessage("down");
    twin.keyStoreDown = false;
    first.commit("3");

    assertThatThrownBy(() -> twin.commit("4'")).hasMessageContaining("another copy");

    assertThat(twin.value()).isEqualTo("3'");
  }

  @Test
  void witnessOfAnotherCommitWithTheSameNumber_isAnotherCopy() {
    LedgerCopy twin = first.copyWithItsKeyStore();
    twin.open();
    twin.commit("3'");
    first.commit("3");
    first.keys = twin.keys;

    assertThatThrownBy(() -> first.commit("4")).hasMessageContaining("another copy");
  }

  @Test
  void witnessThatGoesBack_stopsTheLedgerUntilItsNextStart() {
    MemoryKeyStore old = first.keys.copy();
    first.release("3");
    first.keys = old;

    assertThatThrownBy(() -> first.commit("4")).hasMessageContaining("gone back");
    assertThatThrownBy(first.chain::requireRunning).hasMessageContaining("gone back");

    assertThat(first.open()).isEqualTo(Recovery.CURRENT);
  }

  @Test
  void entry_waitsForTheWitness() {
    first.keyStoreDown = true;
    assertThatThrownBy(() -> first.commit("3")).hasMessage("down");

    assertThatThrownBy(first::publish).hasMessage("down");

    assertThat(topic.writes).hasSize(2);
  }

  @Test
  void start_addsNoCommitToOneThatIsNotWitnessed() {
    first.keyStoreDown = true;
    assertThatThrownBy(() -> first.commit("3")).hasMessage("down");

    first.chain =
        new CommitChain(first.ledger, first, topic, new OwnerTable(), Optional::empty, random, 0);

    assertThatThrownBy(() -> first.commit("4")).hasMessage("down");

    assertThat(first.chain.committed()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void writeThatGotThroughUnanswered_counts_unlessAnotherCopyWentOnFromIt(boolean wentOn) {
    topic.losesAnswers = true;
    assertThatThrownBy(() -> first.release("3")).hasMessage("no answer");
    topic.losesAnswers = false;
    if (wentOn) {
      LedgerCopy twin = first.copyWithItsKeyStore();
      twin.open();
      twin.release("4'");
      assertThatThrownBy(first::publish).isInstanceOf(SupersededException.class);
    } else {
      first.publish();
    }

    assertThat(first.chain.published()).isEqualTo(wentOn ? 2 : 3);
  }

  @Test
  void rival_isFoundInATopicThatWasMadeAnew() {
    Topic anew = new Topic();
    JournalWriter publisher = new JournalWriter(anew, entries(), new JournalWriter.Progress(4, 4));
    anew.append(entries().ledger(), entry(5).records());

    assertThat(publisher.write(entry(5))).isFalse();
  }

  @Test
  void scan_keepsNoHeaderFromBeforeTheLedger() {
    List.of(1, 2).forEach(n -> topic.append(entries().ledger(), entry(n).records()));

    JournalScan scan = new JournalScan(topic, entries(), 0, 2);

    assertThat(scan.numbered(1)).isEmpty();
    assertThat(scan.numbered(2)).isPresent();
  }

  @Test
  void firstOwner_storesTheJournalsKeyIfTheStartCouldNot_andTravelsWithItsSeed() {
    LedgerCopy late = new LedgerCopy(new MemoryKeyStore(random), topic, random);
    late.hasWitness = false;
    late.keyStoreDown = true;
    late.open();
    late.keyStoreDown = false;
    late.addOwner(OWNER);
    LedgerCopy copy = late.copy();
    late.addOwner("cd".repeat(16));
    late.publish();

    copy.open();

    assertThat(copy.rows("owner")).isEqualTo(2);
  }

  @Test
  void erasure_takesTheOwnersKeyOutOfMemory() {
    first.addOwner(OWNER);
    first.ledger.update("DELETE FROM owner");
    first.commit();

    first.addOwner(OWNER);

    assertThat(first.seedsAsked).containsExactly(OWNER, OWNER);
  }

  private static EntryCodec entries() {
    return new EntryCodec("another", Secret.of(new byte[32]));
  }

  private EntryCodec.Entry entry(long number) {
    Commit empty = new Commit(List.of(), List.of(), List.of(), 0);
    return entries().seal(number, new ChainHead(0, Bytes.EMPTY), empty, random);
  }
}
