/**
 * The role that takes each window from its start to its row. It keeps the phases and decides which
 * streams are in a window's total, and leaves the rest to a protocol. Start at {@code Round}. See
 * docs/protocol.md.
 */
package io.zeph.server.internal.coordinator;
