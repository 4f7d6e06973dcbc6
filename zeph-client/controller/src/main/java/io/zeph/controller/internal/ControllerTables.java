package io.zeph.controller.internal;

import io.zeph.party.internal.ledger.TableSet;
import java.util.List;
import java.util.Set;

/** The tables of a controller's ledger. */
final class ControllerTables {
  private static final List<String> VERSION_1 =
      List.of(
          "CREATE TABLE schema_version (name TEXT, version INTEGER, yaml TEXT, PRIMARY KEY (name,"
              + " version))",
          """
          CREATE TABLE owner (name TEXT PRIMARY KEY, key_id TEXT NOT NULL, wrapped_seed BLOB NOT NULL,
            certificate BLOB, restored_at INTEGER)\
          """,
          "CREATE TABLE doomed_key (key_id TEXT PRIMARY KEY)",
          "CREATE TABLE stream (name TEXT PRIMARY KEY, owner TEXT NOT NULL, sealed_state BLOB NOT"
              + " NULL)",
          """
          CREATE TABLE share (owner TEXT, view_name TEXT, stream TEXT, due_at INTEGER, terms BLOB NOT NULL,
            PRIMARY KEY (owner, view_name, stream))\
          """,
          "CREATE TABLE retention (stream TEXT PRIMARY KEY, roll_up_after INTEGER, resolution"
              + " INTEGER, delete_after INTEGER)",
          "CREATE TABLE purpose (id INTEGER PRIMARY KEY, terms BLOB NOT NULL)",
          """
          CREATE TABLE spent (stream TEXT, purpose INTEGER, from_millis INTEGER, until_millis INTEGER,
            windows INTEGER, least_owners INTEGER, most_owners INTEGER, last_at INTEGER,
            PRIMARY KEY (stream, purpose, from_millis)) WITHOUT ROWID\
          """,
          """
          CREATE TABLE claim (plan BLOB, window_start INTEGER, member INTEGER, reserved INTEGER, since INTEGER,
            request BLOB, PRIMARY KEY (plan, window_start, member)) WITHOUT ROWID\
          """,
          "CREATE INDEX share_by_due ON share (due_at)");

  private static final List<String> VERSION_2 =
      List.of(
          "CREATE TABLE suspended (stream TEXT PRIMARY KEY)",
          "CREATE TABLE pass (stream TEXT, reader TEXT, until_millis INTEGER NOT NULL, expires_at"
              + " INTEGER NOT NULL, PRIMARY KEY (stream, reader))",
          "CREATE TABLE retraction (id INTEGER PRIMARY KEY, address BLOB NOT NULL, message BLOB NOT"
              + " NULL)",
          "CREATE TABLE rejection (stream TEXT, subject TEXT, reason TEXT NOT NULL, at_millis"
              + " INTEGER NOT NULL, PRIMARY KEY (stream, subject))",
          "ALTER TABLE owner ADD COLUMN party INTEGER NOT NULL DEFAULT 0",
          "ALTER TABLE stream ADD COLUMN number INTEGER",
          // By name, since all copies of a ledger must arrive at the same numbers.
          "UPDATE stream SET number = n FROM (SELECT name AS id, row_number() OVER (ORDER BY name)"
              + " AS n FROM stream) AS numbered WHERE name = id",
          "INSERT INTO setting SELECT 'stream number', max(number) FROM stream HAVING count(*) > 0",
          "CREATE TABLE device_key (stream TEXT PRIMARY KEY, epoch INTEGER NOT NULL, certificate"
              + " BLOB NOT NULL)",
          "CREATE INDEX stream_by_owner ON stream (owner)",
          "CREATE INDEX owner_by_key ON owner (key_id)",
          "CREATE INDEX retraction_by_address ON retraction (address)",
          "CREATE TABLE spent_together (purpose INTEGER, layer INTEGER, from_millis INTEGER,"
              + " until_millis INTEGER, windows INTEGER, least_owners INTEGER, most_owners INTEGER,"
              + " last_at INTEGER, streams BLOB, PRIMARY KEY (purpose, layer, from_millis))",
          "CREATE TABLE audit_entry (owner TEXT, number INTEGER, sealed BLOB NOT NULL, PRIMARY KEY"
              + " (owner, number))",
          "CREATE TABLE audited_run (stream TEXT, purpose INTEGER, from_millis INTEGER,"
              + " until_millis INTEGER NOT NULL, windows INTEGER NOT NULL, PRIMARY KEY (stream,"
              + " purpose, from_millis))",
          "CREATE TABLE departure (to_key BLOB PRIMARY KEY, file BLOB NOT NULL)",
          "CREATE TABLE arrival (owner TEXT PRIMARY KEY, from_key BLOB NOT NULL)",
          "CREATE TABLE proof_job (plan BLOB, window_start INTEGER, stream TEXT NOT NULL, since"
              + " INTEGER NOT NULL, job BLOB NOT NULL, PRIMARY KEY (plan, window_start))");

  static final TableSet ALL =
      new TableSet(
          List.of(VERSION_1, VERSION_2), Set.of("claim", "doomed_key", "proof_job", "rejection"));

  private ControllerTables() {}
}
