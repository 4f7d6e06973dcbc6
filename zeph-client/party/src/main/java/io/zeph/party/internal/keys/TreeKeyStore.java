package io.zeph.party.internal.keys;

import io.zeph.crypto.internal.Secret;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.wire.Format;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;

/** A key store that wraps each key under its own leaf of a tree of {@link WrappingKeys}. */
abstract class TreeKeyStore implements PartyKeyStore, PartyKeyStore.Witness {
  /** The first version wrapped all keys under one, and so could destroy none. */
  private static final byte FIRST_VERSION = 1;

  private static final byte VERSION = 2;

  final SecureRandom random;
  private final String name;

  /**
   * @param name what error messages call it
   */
  TreeKeyStore(String name, SecureRandom random) {
    this.name = name;
    this.random = random;
  }

  abstract KeyDatabase.Keys keys();

  @Override
  public synchronized byte[] wrap(String keyId, byte[] secret) {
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
                    .orElseThrow(() -> new ZephException(name + " does not open this ledger")));
  }

  @Override
  public Optional<byte[]> rewrap(String keyId, byte[] wrapped, Secret key) {
    return wrapped[0] == FIRST_VERSION ? Optional.of(wrap(keyId, key.expose())) : Optional.empty();
  }

  @Override
  public synchronized void destroy(String keyId) {
    keys().tree().destroy(keyId);
  }

  @Override
  public Optional<Witness> witness() {
    return Optional.of(this);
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
}
