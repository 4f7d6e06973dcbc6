package io.zeph.controller.internal.trustee;

import io.zeph.party.internal.ledger.TableSet;
import java.util.List;
import java.util.Set;

/**
 * The tables of a trustee's ledger: {@code set_part} and {@code answered} for masks, {@code cohort}
 * (a digest of each plan's roster) and {@code round} for the light server.
 */
public final class TrusteeTables {
  private static final List<String> VERSION_1 =
      List.of(
          """
          CREATE TABLE set_part (set_hash BLOB, part INTEGER, since INTEGER, message BLOB,
            PRIMARY KEY (set_hash, part))\
          """,
          """
          CREATE TABLE answered (plan BLOB, from_millis INTEGER, until_millis INTEGER,
            PRIMARY KEY (plan, from_millis)) WITHOUT ROWID\
          """,
          "CREATE TABLE cohort (plan BLOB PRIMARY KEY, ended_at INTEGER, streams BLOB, owners"
              + " BLOB)",
          """
          CREATE TABLE round (schema_name TEXT, attribute TEXT, until_millis INTEGER, plan BLOB,
            from_millis INTEGER, round_millis INTEGER, epsilon INTEGER,
            PRIMARY KEY (schema_name, attribute, until_millis, plan)) WITHOUT ROWID\
          """,
          "CREATE INDEX round_by_plan ON round (plan)");

  public static final TableSet ALL = new TableSet(List.of(VERSION_1), Set.of("set_part"));

  private TrusteeTables() {}
}
