/**
 * What the transformer's roles send to each other, and the outbox that authenticates it. See
 * docs/architecture.md.
 */
package io.zeph.server.internal.message;
