package io.zeph.controller;

import io.zeph.party.internal.keys.FileKeyStore;
import io.zeph.party.internal.keys.PartyKeyStore;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adapts between the public {@link ControllerKeyStore} and the internal {@link PartyKeyStore}. */
final class KeyStoreAdapters {
  private KeyStoreAdapters() {}

  static ControllerKeyStore inFile(Path file) {
    return new InFile(new FileKeyStore(file));
  }

  static PartyKeyStore toInternal(ControllerKeyStore store) {
    return store instanceof InFile own ? own.file() : new Custom(store);
  }

  private record InFile(FileKeyStore file)
      implements ControllerKeyStore, ControllerKeyStore.Witness {
    @Override
    public byte[] wrap(String keyId, byte[] key) {
      return file.wrap(keyId, key);
    }

    @Override
    public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
      return file.unwrap(keyId, wrapped);
    }

    @Override
    public void destroy(String keyId) {
      file.destroy(keyId);
    }

    @Override
    public Optional<ControllerKeyStore.Witness> witness() {
      return Optional.of(this);
    }

    @Override
    public Optional<byte[]> read(String ledgerId) {
      return file.read(ledgerId);
    }

    @Override
    public boolean compareAndSet(String ledgerId, byte @Nullable [] expected, byte[] next) {
      return file.compareAndSet(ledgerId, expected, next);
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
