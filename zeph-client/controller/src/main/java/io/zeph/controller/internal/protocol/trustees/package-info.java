/**
 * The controller when it masks its tokens with trustees. The trustees' own code is in {@code
 * io.zeph.controller.internal.trustee}. See "A window with trustees" in docs/protocol.md.
 */
package io.zeph.controller.internal.protocol.trustees;
