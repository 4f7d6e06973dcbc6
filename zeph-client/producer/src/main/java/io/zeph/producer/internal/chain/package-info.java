/**
 * Turns one stream's readings into a chain of encrypted records, and into reports under two-server.
 * It has no I/O, clock or threads. See "Time" in docs/producer.md.
 */
package io.zeph.producer.internal.chain;
