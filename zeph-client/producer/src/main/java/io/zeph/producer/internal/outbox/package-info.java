/**
 * The state directory: keeps records on disk until they have arrived, with the state that continues
 * each chain. See "Crashes and time offline" in docs/producer.md.
 */
package io.zeph.producer.internal.outbox;
