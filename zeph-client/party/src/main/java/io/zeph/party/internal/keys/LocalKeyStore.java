package io.zeph.party.internal.keys;

import io.zeph.controller.ControllerKeyStore;
import io.zeph.crypto.internal.Secret;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.wire.Format;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A key store with a key for each id and a witness, in a file or in a simulation's memory. */
public final class LocalKeyStore implements ControllerKeyStore, ControllerKeyStore.Witness {
  /** The first version wrapped all keys under one, and so could destroy none. */
  private static final byte FIRST_VERSION = 1;

  private static final byte VERSION = 2;

  private final @Nullable KeyDatabase file;
  private final SecureRandom random;
  private final Map<String, byte[]> witnesses = new HashMap<>();
  private KeyDatabase.@Nullable Keys keys;

  private LocalKeyStore(
      @Nullable KeyDatabase file, KeyDatabase.@Nullable Keys keys, SecureRandom random) {
    this.file = file;
    this.keys = keys;
    this.random = random;
  }

  /** The file is made when the first key is wrapped, and never to unwrap one. */
  public static ControllerKeyStore inFile(Path file) {
    return new LocalKeyStore(new KeyDatabase(file), null, new SecureRandom());
  }

  public static LocalKeyStore inMemory(SecureRandom random) {
    return new LocalKeyStore(null, KeyDatabase.Keys.random(random), random);
  }

  /** Wraps a key anew if destroying its id would not reach the bytes that hold it now. */
  public static Optional<byte[]> rewrap(
      ControllerKeyStore store, String keyId, byte[] wrapped, Secret key) {
    return store instanceof LocalKeyStore && wrapped[0] == FIRST_VERSION
        ? Optional.of(store.wrap(keyId, key.expose()))
        : Optional.empty();
  }

  /** What a copy of the file would be, for a store in memory. */
  public synchronized LocalKeyStore copy() {
    LocalKeyStore copy =
        new LocalKeyStore(null, new KeyDatabase.Keys(keys().tree().copy(), keys().first()), random);
    copy.witnesses.putAll(witnesses);
    return copy;
  }

  @Override
  public synchronized byte[] wrap(String keyId, byte[] secret) {
    if (file != null && keys == null) {
      file.createIfAbsent(random);
    }
    Secret key =
        keys()
            .tree()
            .keyOf(keyId)
            .orElseThrow(() -> new ZephException("the key " + keyId + " was destroyed"));
    byte[] sealed = AtRestCipher.seal(key, keyId, secret, random);
    return ByteBuffer.allocate(1 + sealed.length).put(VERSION).put(sealed).array();
  }

  @Override
  public synchronized Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
    return keys()
        .tree()
        .keyOf(keyId)
        .map(
            key ->
                open(key, keyId, wrapped)
                    .orElseThrow(
                        () ->
                            new ZephException(
                                (file == null ? "the key in memory" : file)
                                    + " does not open this ledger")));
  }

  @Override
  public synchronized void destroy(String keyId) {
    if (file != null) {
      file.destroy(keyId);
    }
    keys().tree().destroy(keyId);
  }

  @Override
  public Optional<Witness> witness() {
    return Optional.of(this);
  }

  @Override
  public synchronized Optional<byte[]> read(String ledgerId) {
    if (file == null) {
      return Optional.ofNullable(witnesses.get(ledgerId));
    }
    // A ledger is being opened, and another process may have destroyed keys since they were read.
    keys = null;
    return file.read(ledgerId);
  }

  @Override
  public synchronized boolean compareAndSet(
      String ledgerId, byte @Nullable [] expected, byte[] next) {
    if (file != null) {
      return file.compareAndSet(ledgerId, expected, next);
    }
    boolean same = Arrays.equals(witnesses.get(ledgerId), expected);
    if (same) {
      witnesses.put(ledgerId, next);
    }
    return same;
  }

  private Optional<byte[]> open(Secret key, String keyId, byte[] wrapped) {
    if (wrapped.length == 0 || wrapped[0] == FIRST_VERSION) {
      return AtRestCipher.openUnder(AtRestCipher.key(keys().first(), keyId), wrapped);
    }
    if (wrapped[0] != VERSION) {
      throw new ZephException(
          Format.unreadable("a stored secret", Byte.toUnsignedInt(wrapped[0]), VERSION));
    }
    return AtRestCipher.open(key, keyId, Arrays.copyOfRange(wrapped, 1, wrapped.length));
  }

  private KeyDatabase.Keys keys() {
    if (keys == null) {
      keys = Objects.requireNonNull(file).keys();
    }
    return keys;
  }
}
