/**
 * A controller's strategy for a protocol, and what several protocols share. Each protocol has a
 * package below this one. See docs/protocols.md.
 */
package io.zeph.controller.internal.protocol;
