/**
 * Keys that hand a result to one party: a recipient's pad, and the keys to single readings. See
 * "Recipients" and "Raw payloads" in docs/cryptography.md.
 */
package io.zeph.crypto.internal.release;
