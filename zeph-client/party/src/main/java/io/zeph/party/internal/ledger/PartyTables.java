package io.zeph.party.internal.ledger;

import io.zeph.shared.internal.plan.Plan;
import java.util.List;
import java.util.Set;

/** The tables that every role has. */
final class PartyTables {
  private static final List<String> VERSION_1 =
      List.of(
          "CREATE TABLE setting (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
          "CREATE TABLE position (partition_number INTEGER PRIMARY KEY, next_offset INTEGER NOT"
              + " NULL)",
          "CREATE TABLE outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT, record_key TEXT,"
              + " message BLOB)",
          "CREATE TABLE plan_part (plan BLOB, part INTEGER, message BLOB, PRIMARY KEY (plan,"
              + " part))",
          "CREATE TABLE answer (plan BLOB, window_start INTEGER, set_hash BLOB, issued_at INTEGER,"
              + " tokens BLOB)",
          "CREATE INDEX answer_by_window ON answer (plan, window_start)");

  private static final List<String> VERSION_2 =
      List.of(
          "CREATE TABLE chain (id TEXT, wrapped_key BLOB, number INTEGER, hash BLOB, next_offset"
              + " INTEGER, superseded INTEGER)",
          "CREATE TABLE unsent_entry (number INTEGER, part INTEGER, record BLOB, PRIMARY KEY"
              + " (number, part))",
          "CREATE TABLE revocation_list (id BLOB PRIMARY KEY, der BLOB NOT NULL, published INTEGER"
              + " NOT NULL)",
          "ALTER TABLE answer ADD COLUMN expires_at INTEGER",
          "UPDATE answer SET expires_at = issued_at + " + Plan.DEFAULT_LATE_MILLIS,
          "CREATE INDEX answer_by_issue ON answer (issued_at)",
          "CREATE INDEX answer_by_expiry ON answer (expires_at)",
          "CREATE TABLE roster (plan BLOB PRIMARY KEY, pages BLOB NOT NULL)",
          "CREATE TABLE roster_page (id BLOB PRIMARY KEY, seats BLOB NOT NULL)",
          "CREATE TABLE parked (id INTEGER PRIMARY KEY, plan BLOB NOT NULL, message BLOB NOT NULL)",
          "CREATE INDEX parked_by_plan ON parked (plan)",
          "CREATE TABLE agreement (party BLOB PRIMARY KEY, sealed BLOB NOT NULL)");

  static final TableSet ALL =
      new TableSet(
          List.of(VERSION_1, VERSION_2),
          Set.of(
              "agreement",
              "answer",
              "chain",
              "parked",
              "plan_part",
              "position",
              "roster",
              "roster_page",
              "unsent_entry"));

  private PartyTables() {}
}
