/**
 * The default transport, which writes records to Kafka and never creates a topic. See "Settings" in
 * docs/producer.md.
 */
package io.zeph.producer.internal.kafka;
