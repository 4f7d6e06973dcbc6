package io.zeph.party.internal.kafka;

import io.zeph.party.internal.journal.JournalLog;
import io.zeph.party.internal.ledger.Database;
import io.zeph.party.internal.runtime.PartyRuntime;
import io.zeph.party.internal.runtime.PemInput;
import io.zeph.shared.Expiry;
import java.time.Clock;
import java.util.List;
import java.util.function.Function;

/** A party that answers on its own thread, with the ledger and the Kafka clients that it owns. */
public final class RunningParty<R extends PartyRuntime<?>> implements AutoCloseable {
  private final Database database;
  private final KafkaConnection connection;
  private final Clock clock;
  private final R runtime;
  private final KafkaShell shell;

  /**
   * Takes over the database and the connection, and closes them if it cannot start.
   *
   * @param open opens the role on the database, with the journal that it is given
   */
  public RunningParty(
      Database database, KafkaConnection connection, Clock clock, Function<JournalLog, R> open) {
    this.database = database;
    this.connection = connection;
    this.clock = clock;
    try {
      runtime = open.apply(connection);
      shell = KafkaShell.start(runtime, connection.brokers(), clock);
    } catch (RuntimeException e) {
      try (database;
          connection) {
        throw e;
      }
    }
  }

  public R runtime() {
    return runtime;
  }

  public KafkaShell shell() {
    return shell;
  }

  /** Returns once the brokers have the commit. */
  public void addRevocationList(String pem) {
    PemInput.revocationLists(pem).forEach(list -> runtime.addRevocations(list, clock.millis()));
    shell.awaitOutbox();
  }

  public List<Expiry> expiries() {
    return runtime().expiries(clock.millis());
  }

  /** Ends a suspension, and returns once the brokers have the commit. */
  public void confirmAll() {
    runtime.confirmAll(clock.millis());
    shell.awaitOutbox();
  }

  @Override
  public void close() {
    try (database;
        connection;
        runtime) {
      shell.close();
    }
  }
}
