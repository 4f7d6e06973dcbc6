package io.zeph.party.internal.keys;

import io.zeph.crypto.internal.Secret;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Vault, together with the store that a ledger had before. A ledger that opens with it has its keys
 * wrapped anew, and its witness carried over. Older backups still open.
 */
public record MovingKeyStore(PartyKeyStore former, VaultKeyStore vault)
    implements PartyKeyStore, PartyKeyStore.Witness {
  @Override
  public byte[] wrap(String keyId, byte[] key) {
    return vault.wrap(keyId, key);
  }

  @Override
  public Map<String, byte[]> wrapAll(Map<String, Secret> keys) {
    return vault.wrapAll(keys);
  }

  /**
   * A mark in Vault counts too: the owner may have been erased after the former store was unset.
   */
  @Override
  public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
    if (VaultKeyStore.hasWrapped(wrapped)) {
      return vault.unwrap(keyId, wrapped);
    }
    return vault.isDestroyed(keyId) ? Optional.empty() : former.unwrap(keyId, wrapped);
  }

  @Override
  public Optional<byte[]> rewrap(String keyId, byte[] wrapped, Secret key) {
    return VaultKeyStore.hasWrapped(wrapped)
        ? Optional.empty()
        : Optional.of(vault.wrap(keyId, key.expose()));
  }

  @Override
  public void destroy(String keyId) {
    vault.destroy(keyId);
    former.destroy(keyId);
  }

  @Override
  public void prefetch(Supplier<Map<String, byte[]>> all) {
    vault.prefetch(all);
  }

  @Override
  public void forget() {
    vault.forget();
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public void check() {
    vault.check();
  }

  @Override
  public Optional<Witness> witness() {
    return Optional.of(this);
  }

  /** Carries the value over at once, so that no commit is needed before the former store can go. */
  @Override
  public Optional<byte[]> read(String ledgerId) {
    Witness current = vault.witness().orElseThrow();
    if (current.read(ledgerId).isEmpty()) {
      former
          .witness()
          .flatMap(old -> old.read(ledgerId))
          .ifPresent(value -> current.compareAndSet(ledgerId, null, value));
    }
    return current.read(ledgerId);
  }

  @Override
  public boolean compareAndSet(String ledgerId, byte @Nullable [] expected, byte[] next) {
    return vault.witness().orElseThrow().compareAndSet(ledgerId, expected, next);
  }
}
