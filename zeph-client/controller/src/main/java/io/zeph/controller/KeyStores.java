package io.zeph.controller;

import io.zeph.party.internal.keys.FileVault;
import io.zeph.party.internal.keys.KeyVault;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adapts between the public {@link ControllerKeyStore} and the internal {@link KeyVault}. */
final class KeyStores {
  private KeyStores() {}

  static ControllerKeyStore inFile(Path file) {
    return new InFile(new FileVault(file));
  }

  static KeyVault vaultOf(ControllerKeyStore store) {
    return store instanceof InFile own ? own.vault() : new Custom(store);
  }

  private record InFile(FileVault vault) implements ControllerKeyStore, ControllerKeyStore.Witness {
    @Override
    public byte[] wrap(String keyId, byte[] key) {
      return vault.wrap(keyId, key);
    }

    @Override
    public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
      return vault.unwrap(keyId, wrapped);
    }

    @Override
    public void destroy(String keyId) {
      vault.destroy(keyId);
    }

    @Override
    public Optional<ControllerKeyStore.Witness> witness() {
      return Optional.of(this);
    }

    @Override
    public Optional<byte[]> read(String ledgerId) {
      return vault.read(ledgerId);
    }

    @Override
    public boolean compareAndSet(String ledgerId, byte @Nullable [] expected, byte[] next) {
      return vault.compareAndSet(ledgerId, expected, next);
    }
  }

  private record Custom(ControllerKeyStore store) implements KeyVault {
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
    public Optional<KeyVault.Witness> witness() {
      return store.witness().map(CustomWitness::new);
    }
  }

  private record CustomWitness(ControllerKeyStore.Witness witness) implements KeyVault.Witness {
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
