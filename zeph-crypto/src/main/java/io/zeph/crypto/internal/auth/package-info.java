/**
 * Authentication under a shared key: tags on messages, authenticated encryption, and the arithmetic
 * of tags that can be added up. See "Seals, links and record MACs" in docs/cryptography.md.
 */
package io.zeph.crypto.internal.auth;
