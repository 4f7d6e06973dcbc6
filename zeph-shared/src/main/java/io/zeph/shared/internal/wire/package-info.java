/**
 * Versioned byte formats that follow from Java records, with bounded decoding. See
 * docs/compatibility.md, and "Changing a format" in CONTRIBUTING.md.
 */
package io.zeph.shared.internal.wire;
