package io.zeph.party.internal.ledger;

import io.zeph.party.internal.ledger.PostgresDialect.Table;
import io.zeph.party.internal.ledger.PostgresDialect.Translation;
import io.zeph.shared.UnavailableException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A ledger's tables in one schema of a PostgreSQL database. */
final class PostgresEngine implements Engine {
  private static final String VERSION_TABLE = "zeph_ledger_version";
  private static final int OLDEST_SERVER = 14;

  private final PostgresSettings settings;
  private final PostgresSession session;
  private final PostgresLock lock;
  private final Map<String, Translation> translations = new HashMap<>();
  private @Nullable Map<String, Table> catalog;
  private volatile boolean closed;

  /** Connects, but does not take the lock yet. */
  PostgresEngine(PostgresSettings settings) {
    this.settings = settings;
    session = new PostgresSession(settings);
    lock = new PostgresLock(session, settings);
  }

  boolean tryLock() {
    // The holder may have migrated the tables since a standby looked at them.
    forgetTables();
    return lock.tryAcquire();
  }

  /** Makes the schema, unless an administrator has, who then need not grant that right. */
  void prepare() {
    List<String> server =
        session.query(
            "SELECT 1 WHERE current_setting('server_version_num')::int >= ? * 10000"
                + " AND current_setting('server_encoding') = 'UTF8'",
            row -> "",
            OLDEST_SERVER);
    if (server.isEmpty()) {
      throw new LedgerException(
          "the ledger %s needs PostgreSQL %d or later, and a database in UTF8"
              .formatted(name(), OLDEST_SERVER),
          null);
    }
    if (session
        .query("SELECT 1 FROM pg_namespace WHERE nspname = ?", row -> true, settings.schema())
        .isEmpty()) {
      begin();
      session.execute("CREATE SCHEMA \"" + settings.schema() + "\"");
      commit();
    }
  }

  /** SQL that both engines take for the order in which SQLite keeps a table's rows. */
  String orderOf(String table) {
    return Objects.requireNonNull(catalog().get(table)).order();
  }

  @Override
  public String name() {
    return settings.toString();
  }

  @Override
  public void execute(String sql) {
    session.execute(translate(sql).sql());
    forgetTables();
  }

  @Override
  public void update(String sql, Object... arguments) {
    session.update(translate(sql), arguments);
  }

  @Override
  public <T> List<T> query(String sql, RowMapper<T> reader, Object... arguments) {
    return session.query(translate(sql).sql(), reader, arguments);
  }

  @Override
  public void begin() {
    session.begin();
  }

  @Override
  public void commit() {
    session.commit();
  }

  @Override
  public void rollback() {
    session.rollback();
  }

  @Override
  public List<LedgerTable> tables() {
    return catalog().values().stream()
        .map(Table::visible)
        .filter(table -> !table.name().equals(VERSION_TABLE))
        .toList();
  }

  @Override
  public OptionalLong version() {
    forgetTables();
    if (catalog().isEmpty()) {
      return OptionalLong.empty();
    }
    if (!catalog().containsKey(VERSION_TABLE)) {
      throw new LedgerException(
          name() + " holds other tables: give the ledger a schema of its own", null);
    }
    return OptionalLong.of(
        session.query("SELECT max(version) FROM " + VERSION_TABLE, row -> row.getLong(1)).get(0));
  }

  @Override
  public void setVersion(int version) {
    PostgresDialect.FUNCTIONS.forEach(session::execute);
    session.execute(
        "CREATE TABLE IF NOT EXISTS %s (version integer PRIMARY KEY)".formatted(VERSION_TABLE));
    session.execute("INSERT INTO %s VALUES (%d)".formatted(VERSION_TABLE, version));
    forgetTables();
  }

  @Override
  public long lastOutboxId() {
    String sequence = PostgresDialect.sequenceOf(LedgerOutbox.TABLE, "id");
    return session
        .query("SELECT pg_sequence_last_value(" + sequence + ")", row -> row.getLong(1))
        .get(0);
  }

  @Override
  public void requireHeld() {
    if (!closed || isLost()) {
      lock.requireHeld();
    }
  }

  @Override
  public boolean isLost() {
    return session.loss().isPresent();
  }

  @Override
  public Optional<UnavailableException> outage() {
    return lock.outage();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      lock.close();
      session.close();
    }
  }

  private Translation translate(String sql) {
    Translation known = translations.get(sql);
    if (known == null) {
      known = PostgresDialect.translate(sql, name -> catalog().get(name));
      translations.put(sql, known);
    }
    return known;
  }

  private void forgetTables() {
    catalog = null;
    translations.clear();
  }

  private Map<String, Table> catalog() {
    if (catalog == null) {
      Map<String, String> counters = new HashMap<>();
      List<LedgerTable.Column> columns =
          session.query(
              """
              SELECT t.relname, c.attname, c.attnum = ANY (i.indkey), c.attidentity <> ''
              FROM pg_class t JOIN pg_attribute c ON c.attrelid = t.oid
                LEFT JOIN pg_index i ON i.indrelid = t.oid AND i.indisprimary
              WHERE t.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = ?)
                AND t.relkind = 'r' AND c.attnum > 0 AND NOT c.attisdropped
              ORDER BY c.attnum\
              """,
              row -> {
                if (row.getBoolean(4)) {
                  counters.put(row.getString(1), row.getString(2));
                }
                return LedgerTable.Column.read(row);
              },
              settings.schema());
      catalog = new TreeMap<>();
      for (LedgerTable table :
          LedgerTable.of(
              columns.stream()
                  .filter(column -> !column.name().equals(PostgresDialect.ROWID))
                  .toList())) {
        catalog.put(table.name(), new Table(table, counters.get(table.name())));
      }
    }
    return catalog;
  }
}
