/**
 * The stored ciphertexts and two-server reports of one partition, which live windows and history
 * both read. See "How it works" in docs/history.md.
 */
package io.zeph.server.internal.storage;
