/**
 * The database in which a party keeps all its state, SQLite or PostgreSQL, with its migrations,
 * backups and outbox. Each role declares its own tables as a {@code TableSet}. See "The ledger" in
 * docs/controller.md, and docs/failover.md.
 */
package io.zeph.party.internal.ledger;
