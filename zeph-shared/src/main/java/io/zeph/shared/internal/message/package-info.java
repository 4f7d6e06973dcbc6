/**
 * The messages between devices, controllers, trustees and the transformer. See docs/protocol.md.
 */
package io.zeph.shared.internal.message;
