/**
 * Joins each open stream's chain to the clock and the outbox, with the threads that a group shares.
 * See "Many streams" in docs/producer.md.
 */
package io.zeph.producer.internal.session;
