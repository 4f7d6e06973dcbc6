/**
 * Reads revocation lists from files, and carries them in parts through topics. See
 * docs/operations.md.
 */
package io.zeph.shared.internal.revocation;
