/**
 * Runs the roles in Kafka Streams, and creates and checks their topics. The roles themselves never
 * see a broker. See docs/kafka.md.
 */
package io.zeph.server.internal.kafka;
