/**
 * The transformer as the heavy server of two-server aggregation: it verifies and adds up devices'
 * reports, and a light server opens the total. See docs/two-server.md.
 */
package io.zeph.server.internal.protocol.twoserver;
