/**
 * The transformer as a library: its configuration, its Kafka Streams topology, and the API with
 * which an analyst launches queries and reads their rows. See docs/architecture.md.
 */
package io.zeph.server;
