/**
 * The values and hash functions that all of the cryptography shares: bytes, secrets, nonces, key
 * derivation, and positions in a stream. See "Notation" in docs/cryptography.md.
 */
package io.zeph.crypto.internal;
