/**
 * Proved functions: their compiler, their interpreter, and proofs about committed readings. All of
 * it runs in the Rust library. See "Proved functions" in docs/cryptography.md.
 */
package io.zeph.crypto.internal.proof;
