package io.zeph.benchmarks.micro;

import io.zeph.benchmarks.e2e.Scratch;
import io.zeph.benchmarks.trustees.DiscardingJournal;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.controller.internal.owner.OwnerRows;
import io.zeph.party.internal.journal.CommitChain;
import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.keys.KeyDatabase;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.ledger.Ledger;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * A commit of one row to a ledger on disk: by itself, or with its witness and its journal entry.
 */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
public class CommitBenchmark {
  @Param("false")
  public boolean journalled;

  private Scratch scratch;
  private Database database;
  private Ledger ledger;
  private @Nullable CommitChain chain;
  private long commits;

  @Setup
  public void open() throws IOException {
    scratch = Scratch.create();
    database = LedgerFiles.open(scratch.path());
    ledger = new Ledger(database);
    if (journalled) {
      Path keyFile = scratch.path().resolve("ledger.key");
      SecureRandom random = new SecureRandom();
      new KeyDatabase(keyFile).createIfAbsent(random);
      chain =
          new CommitChain(
              ledger,
              new FileKeyStore(keyFile),
              new DiscardingJournal(),
              new OwnerRows(),
              Optional::empty,
              random,
              System.currentTimeMillis());
    }
  }

  /** Without the journal's write to Kafka. */
  @Benchmark
  public void commit() {
    ledger.putSetting("commits", Long.toString(++commits));
    if (chain == null) {
      ledger.commit();
    } else {
      chain.commit(
          keyId -> {
            throw new IllegalStateException("the ledger has no owner");
          });
      chain.publish(this);
    }
  }

  @TearDown
  public void close() throws IOException {
    database.close();
    scratch.close();
  }
}
