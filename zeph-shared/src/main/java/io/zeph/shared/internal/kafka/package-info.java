/**
 * What every Kafka client of Zeph shares: safe properties, version checks, and errors in plain
 * words. See "Client properties" in docs/kafka.md.
 */
package io.zeph.shared.internal.kafka;
