/**
 * Protects the keys that a ledger stores, and holds the witness that exposes a rolled-back ledger.
 * See "Secrets and erasure" in docs/controller.md.
 */
package io.zeph.party.internal.keys;
