/**
 * The role that takes each window from its opening to its row. It keeps the phases and decides
 * which streams are in a window's set; the rest is a protocol's. See docs/protocol.md.
 */
package io.zeph.server.internal.coordinator;
