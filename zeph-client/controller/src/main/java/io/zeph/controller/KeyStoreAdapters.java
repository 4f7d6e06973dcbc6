package io.zeph.controller;

import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.keys.MovingKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import io.zeph.party.internal.keys.VaultKeyStore;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adapts between the public {@link ControllerKeyStore} and the internal {@link PartyKeyStore}. */
final class KeyStoreAdapters {
  private KeyStoreAdapters() {}

  static ControllerKeyStore inFile(Path file) {
    return new Shipped(new FileKeyStore(file));
  }

  static ControllerKeyStore inVault(VaultConfig config) {
    VaultKeyStore vault = new VaultKeyStore(config.settings);
    return new Shipped(
        config.former == null ? vault : new MovingKeyStore(toInternal(config.former), vault));
  }

  static PartyKeyStore toInternal(ControllerKeyStore store) {
    return store instanceof Shipped own ? own.store() : new Custom(store);
  }

  private record Shipped(PartyKeyStore store)
      implements ControllerKeyStore, ControllerKeyStore.Witness {
    @Override
    public byte[] wrap(String keyId, byte[] key) {
      return store.wrap(keyId, key);
    }

    @Override
    public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
      return store.unwrap(keyId, wrapped);
    }

    @Override
    public void destroy(String keyId) {
      store.destroy(keyId);
    }

    @Override
    public Optional<ControllerKeyStore.Witness> witness() {
      return Optional.of(this);
    }

    @Override
    public Optional<byte[]> read(String ledgerId) {
      return store.witness().orElseThrow().read(ledgerId);
    }

    @Override
    public boolean compareAndSet(String ledgerId, byte @Nullable [] expected, byte[] next) {
      return store.witness().orElseThrow().compareAndSet(ledgerId, expected, next);
    }
  }

  private record Custom(ControllerKeyStore store) implements PartyKeyStore {
    @Override
    public byte[] wrap(String keyId, byte[] key) {
      return store.wrap(keyId, key);
    }

    @Override
    public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
      return store.unwrap(keyId, wrapped);
    }

    @Override
    public void destroy(String keyId) {
      store.destroy(keyId);
    }

    @Override
    public Optional<PartyKeyStore.Witness> witness() {
      return store.witness().map(CustomWitness::new);
    }
  }

  private record CustomWitness(ControllerKeyStore.Witness witness)
      implements PartyKeyStore.Witness {
    @Override
    public Optional<byte[]> read(String ledgerId) {
      return witness.read(ledgerId);
    }

    @Override
    public boolean compareAndSet(String ledgerId, byte @Nullable [] expected, byte[] next) {
      return witness.compareAndSet(ledgerId, expected, next);
    }
  }
}
