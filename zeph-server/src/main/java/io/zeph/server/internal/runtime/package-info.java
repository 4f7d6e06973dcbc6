/**
 * What every role is built from: a state machine, its tables and its outgoing messages, and the
 * keys and counters of the process. See docs/architecture.md.
 */
package io.zeph.server.internal.runtime;
