/**
 * The primitives, once in Rust and once in pure Java with the same results, and the choice between
 * the two. See "Engines" in docs/cryptography.md.
 */
package io.zeph.crypto.internal.engine;
