/**
 * The SQLite file in which a party keeps all its state, with its migrations, backups and outbox.
 * Each role declares its own tables as a {@code TableSet}. See "The ledger" in docs/controller.md.
 */
package io.zeph.party.internal.ledger;
