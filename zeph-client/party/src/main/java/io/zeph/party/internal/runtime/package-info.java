/**
 * Runs a role on a ledger, one transaction for each batch of messages, with what every role needs:
 * settings, trust, revocation lists, counters and recent answers. It has no Kafka client. See "The
 * ledger" in docs/controller.md.
 */
package io.zeph.party.internal.runtime;
