/**
 * Versioned byte formats that follow from Java records, with bounded decoding. See "Changing a
 * format" in docs/compatibility.md.
 */
package io.zeph.shared.internal.wire;
