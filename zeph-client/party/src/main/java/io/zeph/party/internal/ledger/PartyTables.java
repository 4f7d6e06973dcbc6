package io.zeph.party.internal.ledger;

import io.zeph.shared.internal.wire.Format;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The layout of a ledger, as the steps that lead to it. A controller and a trustee each leave some
 * tables empty.
 */
final class PartyTables {
  /** "Zeph" in ASCII. */
  private static final int APPLICATION_ID = 0x5a657068;

  private static final List<String> FIRST_TABLES =
      List.of(
          "setting (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
          "position (partition_number INTEGER PRIMARY KEY, next_offset INTEGER NOT NULL)",
          "outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT, record_key TEXT, message"
              + " BLOB)",
          "schema_version (name TEXT, version INTEGER, yaml TEXT, PRIMARY KEY (name, version))",
          """
          owner (name TEXT PRIMARY KEY, key_id TEXT NOT NULL, wrapped_seed BLOB NOT NULL,
            certificate BLOB, restored_at INTEGER)\
          """,
          "doomed_key (key_id TEXT PRIMARY KEY)",
          "stream (name TEXT PRIMARY KEY, owner TEXT NOT NULL, sealed_state BLOB NOT NULL)",
          """
          share (owner TEXT, view_name TEXT, stream TEXT, due_at INTEGER, terms BLOB NOT NULL,
            PRIMARY KEY (owner, view_name, stream))\
          """,
          "retention (stream TEXT PRIMARY KEY, roll_up_after INTEGER, resolution INTEGER,"
              + " delete_after INTEGER)",
          "purpose (id INTEGER PRIMARY KEY, terms BLOB NOT NULL)",
          """
          spent (stream TEXT, purpose INTEGER, from_millis INTEGER, until_millis INTEGER,
            windows INTEGER, least_owners INTEGER, most_owners INTEGER, last_at INTEGER,
            PRIMARY KEY (stream, purpose, from_millis)) WITHOUT ROWID\
          """,
          "plan_part (plan BLOB, part INTEGER, message BLOB, PRIMARY KEY (plan, part))",
          """
          set_part (set_hash BLOB, part INTEGER, since INTEGER, message BLOB,
            PRIMARY KEY (set_hash, part))\
          """,
          """
          answered (plan BLOB, from_millis INTEGER, until_millis INTEGER,
            PRIMARY KEY (plan, from_millis)) WITHOUT ROWID\
          """,
          "cohort (plan BLOB PRIMARY KEY, ended_at INTEGER, streams BLOB, owners BLOB)",
          """
          round (schema_name TEXT, attribute TEXT, until_millis INTEGER, plan BLOB,
            from_millis INTEGER, round_millis INTEGER, epsilon INTEGER,
            PRIMARY KEY (schema_name, attribute, until_millis, plan)) WITHOUT ROWID\
          """,
          """
          claim (plan BLOB, window_start INTEGER, member INTEGER, reserved INTEGER, since INTEGER,
            request BLOB, PRIMARY KEY (plan, window_start, member)) WITHOUT ROWID\
          """,
          "answer (plan BLOB, window_start INTEGER, set_hash BLOB, issued_at INTEGER, tokens"
              + " BLOB)");

  private static final List<String> VERSION_1 =
      Stream.concat(
              FIRST_TABLES.stream().map(definition -> "CREATE TABLE " + definition),
              Stream.of(
                  "CREATE INDEX answer_by_window ON answer (plan, window_start)",
                  "CREATE INDEX share_by_due ON share (due_at)",
                  "CREATE INDEX round_by_plan ON round (plan)",
                  "PRAGMA application_id = " + APPLICATION_ID))
          .toList();

  private static final List<String> VERSION_2 =
      List.of(
          "CREATE TABLE chain (id TEXT, wrapped_key BLOB, number INTEGER, hash BLOB, next_offset"
              + " INTEGER, superseded INTEGER)",
          "CREATE TABLE unsent_entry (number INTEGER, part INTEGER, record BLOB, PRIMARY KEY"
              + " (number, part))",
          "CREATE TABLE suspended (stream TEXT PRIMARY KEY)",
          "CREATE TABLE pass (stream TEXT, reader TEXT, until_millis INTEGER NOT NULL, expires_at"
              + " INTEGER NOT NULL, PRIMARY KEY (stream, reader))",
          "CREATE TABLE revocation_list (id BLOB PRIMARY KEY, der BLOB NOT NULL, published INTEGER"
              + " NOT NULL)",
          "CREATE TABLE retraction (id INTEGER PRIMARY KEY, address BLOB NOT NULL, message BLOB NOT"
              + " NULL)",
          "CREATE TABLE rejection (stream TEXT, subject TEXT, reason TEXT NOT NULL, at_millis"
              + " INTEGER NOT NULL, PRIMARY KEY (stream, subject))");

  /**
   * The tables that a restore may lose, since the transformer sends their content again or can do
   * without an answer. Every other table is a {@link LedgerTable}.
   */
  static final Set<String> LOCAL =
      Set.of(
          "answer",
          "chain",
          "claim",
          "doomed_key",
          "plan_part",
          "position",
          "rejection",
          "set_part",
          "unsent_entry");

  /** The settings that describe one copy of a ledger. */
  static final List<String> LOCAL_SETTINGS =
      List.of(Ledger.WRITER, Ledger.SCRUB, Backups.MARK, Backups.TIME);

  /** Each takes a ledger to the next version, a new one too. A released step never changes. */
  private static final List<List<String>> MIGRATIONS = List.of(VERSION_1, VERSION_2);

  private PartyTables() {}

  /**
   * Refuses a file that this release cannot read, and gives its version: 0 if it is still empty.
   */
  static int checkVersion(Database database) {
    if (database.number("SELECT count(*) FROM sqlite_schema") == 0) {
      return 0;
    }
    if (database.number("PRAGMA application_id") != APPLICATION_ID) {
      throw new LedgerException(database.name() + " is not a Zeph ledger", null);
    }
    long found = database.number("PRAGMA user_version");
    if (found < 1 || found > MIGRATIONS.size()) {
      throw new LedgerException(
          Format.unreadable("the ledger " + database.name(), found, MIGRATIONS.size()), null);
    }
    return (int) found;
  }

  /** Runs the steps after a version in one transaction, so that a crash leaves the old ledger. */
  static void migrate(Database database, int from) {
    if (from < MIGRATIONS.size()) {
      database.execute("BEGIN IMMEDIATE");
      MIGRATIONS.subList(from, MIGRATIONS.size()).forEach(step -> step.forEach(database::execute));
      database.execute("PRAGMA user_version = " + MIGRATIONS.size());
      database.execute("COMMIT");
    }
  }
}
