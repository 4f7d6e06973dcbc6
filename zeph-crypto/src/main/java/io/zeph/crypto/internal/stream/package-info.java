/**
 * Encrypts and authenticates a stream's records so that they can be added up, and cuts the keys
 * that open a sum. See "Streams" in docs/cryptography.md.
 */
package io.zeph.crypto.internal.stream;
