package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.internal.owner.OwnerRows;
import io.zeph.crypto.internal.Secret;
import io.zeph.party.internal.journal.CommitChain;
import io.zeph.party.internal.journal.MemoryJournal;
import io.zeph.party.internal.keys.MemoryKeyStore;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.internal.message.Topics;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LargeHostTest {
  private static final int OWNERS = 100_000;

  @Test
  void windowOfALargeHost_isOneEntryOfFlatSize_inRecordsThatKafkaTakes()
      throws NoSuchAlgorithmException {
    SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
    random.setSeed(1);
    Secret seed = Secret.random(32, random);
    MemoryJournal journal = new MemoryJournal();
    try (Database database = TestLedgers.empty()) {
      Ledger ledger = new Ledger(database);
      CommitChain chain =
          new CommitChain(
              ledger,
              new MemoryKeyStore(random),
              journal,
              new OwnerRows(),
              Optional::empty,
              random,
              0);
      for (int i = 1; i <= OWNERS; i++) {
        ledger.update(
            "INSERT INTO owner VALUES (?, ?, ?, NULL, NULL, 0)",
            "home-" + i,
            HexFormat.of().toHexDigits(0L) + HexFormat.of().toHexDigits((long) i),
            new byte[1]);
      }
      ledger.update("INSERT INTO stream SELECT name, name, wrapped_seed, rowid FROM owner");
      ledger.update("DELETE FROM noted");
      chain.commit(keyId -> seed);
      long before = chain.committed();

      for (int window = 1; window <= 2; window++) {
        ledger.update(
            "INSERT OR REPLACE INTO spent SELECT name, 1, %1$d, %1$d + %2$d * 3600000, %2$d, %3$d, %3$d, %1$d FROM stream"
                .formatted(1_900_000_000_000L, window, OWNERS));
        chain.commit(keyId -> seed);

        List<Integer> sizes =
            ledger.query(
                "SELECT length(record) FROM unsent_entry WHERE number = ?",
                row -> row.getInt(1),
                before + window);
        assertThat(chain.committed()).isEqualTo(before + window);
        assertThat(sizes).allMatch(size -> size < Topics.MAX_MESSAGE_BYTES);
        assertThat(sizes.stream().mapToInt(size -> size).sum() / OWNERS).isBetween(50, 130);
      }
    }
  }
}
