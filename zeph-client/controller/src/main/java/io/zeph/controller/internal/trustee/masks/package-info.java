/**
 * A trustee that checks a window's member set, and takes its masks off the total. See "A window
 * with trustees" in docs/protocol.md.
 */
package io.zeph.controller.internal.trustee.masks;
