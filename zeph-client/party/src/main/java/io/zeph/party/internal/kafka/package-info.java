/**
 * Connects a party to Kafka: its clients, its journal topic, and the thread that reads, commits and
 * sends. See "Settings" in docs/controller.md, and docs/kafka.md.
 */
package io.zeph.party.internal.kafka;
