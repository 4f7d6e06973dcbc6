package io.zeph.controller;

import io.zeph.controller.internal.owner.LocalKeyStore;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Protects each owner's root key, under which everything else of that owner is encrypted at rest.
 * Implement it to keep the wrapping keys in a KMS or an HSM. It is called once for each owner when
 * the owner is created and when the ledger is opened, and never for a window.
 */
public interface ControllerKeyStore {
  /**
   * A store with one key in a file, which is made on first use and readable by its owner only. It
   * protects a ledger or a backup that is kept apart from the file.
   */
  static ControllerKeyStore keyFile(Path file) {
    return LocalKeyStore.inFile(file);
  }

  /**
   * Encrypts a key.
   *
   * @param keyId 32 hexadecimal digits that name the owner's controller; bind the result to it
   */
  byte[] wrap(String keyId, byte[] key);

  /**
   * Decrypts what {@link #wrap} returned. Throw on any failure, since a restore deletes the owners
   * for whom this is empty.
   *
   * @return empty only if {@link #destroy} was called for this id
   */
  Optional<byte[]> unwrap(String keyId, byte[] wrapped);

  /**
   * Says that an owner was erased, perhaps more than once. A store with a wrapping key for each id
   * destroys it here, which erases the owner from all backups too.
   */
  default void destroy(String keyId) {}
}
