package io.zeph.party.internal.ledger;

import io.zeph.shared.UnavailableException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One connection to the database that holds a ledger. It takes SQLite's SQL, as far as {@link
 * PostgresDialect} can translate it. Not thread-safe, but for {@link #requireHeld} and {@link
 * #isLost}.
 */
interface Engine extends AutoCloseable {
  /** What messages call the ledger. It holds no password. */
  String name();

  /** Runs a statement that changes the tables' definitions. */
  void execute(String sql);

  void update(String sql, Object... arguments);

  <T> List<T> query(String sql, RowMapper<T> reader, Object... arguments);

  void begin();

  /** Returns once all writes are durable. */
  void commit();

  /** Never fails: a transaction that cannot be rolled back is gone already. */
  void rollback();

  /** Every table, local ones included. */
  List<LedgerTable> tables();

  /** The number of the last migration step. Empty if it holds nothing. Refuses others' tables. */
  OptionalLong version();

  void setVersion(int version);

  /** The highest id that the outbox has ever given out. */
  long lastOutboxId();

  /** Gets rid of what is left of deleted rows, as far as the engine can. */
  default void scrub() {}

  /** Uses a quiet moment for work that a commit would otherwise have to do. */
  default void checkpoint() {}

  /** Throws if another process may have taken over, so that what is in memory may be stale. */
  default void requireHeld() {}

  /** Whether the connection is gone for good, and the ledger with it. */
  default boolean isLost() {
    return false;
  }

  /** Why the database cannot be counted on now, if so. Returns at once. */
  default Optional<UnavailableException> outage() {
    return Optional.empty();
  }

  @Override
  void close();
}
