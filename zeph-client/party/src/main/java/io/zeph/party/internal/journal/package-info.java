/**
 * Copies each commit to a Kafka topic, encrypted and chained by hash, so that a restored ledger can
 * catch up and a second copy is stopped. See "Backup and restore" in docs/controller.md.
 */
package io.zeph.party.internal.journal;
