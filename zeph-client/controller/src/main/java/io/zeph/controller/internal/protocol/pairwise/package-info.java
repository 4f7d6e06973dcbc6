/**
 * The controller under pairwise masks: it checks the member set itself, and masks its token with
 * its peers. See "A window, pairwise" in docs/protocol.md.
 */
package io.zeph.controller.internal.protocol.pairwise;
