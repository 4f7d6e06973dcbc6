/**
 * The controller under two-server: it registers devices with a light server, and signs and renews
 * their owners' consent. See docs/two-server.md.
 */
package io.zeph.controller.internal.protocol.twoserver;
