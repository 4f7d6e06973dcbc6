package io.zeph.controller;

import io.zeph.shared.UnavailableException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Protects each owner's root key, under which everything else of that owner is encrypted at rest.
 * Implement it to keep the wrapping keys in a KMS or an HSM. It is called once for each owner when
 * the owner is created and when the ledger is opened, and likewise for the key of the journal. Only
 * its {@link Witness} is called for a window.
 */
public interface ControllerKeyStore {
  /**
   * Remembers how far each ledger has come, in a place that is not restored or rolled back with it,
   * such as a row of a database. It is called for each commit that releases something or changes
   * consent. Throw on any failure.
   */
  interface Witness {
    /**
     * The value that was last set, never a stale one.
     *
     * @param ledgerId 32 hexadecimal digits
     */
    Optional<byte[]> read(String ledgerId);

    /**
     * Atomically and durably replaces a ledger's value, if it is the expected one.
     *
     * @param expected null if there must be none yet
     * @param next at most 64 bytes, and no secret
     * @return false if another value was found, which stops the ledger's party
     */
    boolean compareAndSet(String ledgerId, byte @Nullable [] expected, byte[] next);
  }

  /**
   * A store in a file, which is made on first use and readable by its owner only. It has a key for
   * each id, and a witness. It protects a ledger or a backup that is kept apart from the file.
   */
  static ControllerKeyStore keyFile(Path file) {
    return KeyStoreAdapters.inFile(file);
  }

  /**
   * A store in Vault, with a key of the transit engine for each id, and a witness in the key-value
   * engine. While Vault is sealed or away, calls throw {@link UnavailableException}, and nothing is
   * released. Several processes can share it. Give each party in a process an instance of its own.
   */
  static ControllerKeyStore vault(VaultConfig config) {
    return KeyStoreAdapters.inVault(config);
  }

  /**
   * Encrypts a key.
   *
   * @param keyId 32 hexadecimal digits that name an owner's controller or a journal; bind the
   *     result to it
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
   * destroys it here, which erases the owner from the journal and all backups too.
   */
  default void destroy(String keyId) {}

  /** Without a witness, every restore and every rollback that is noticed suspends all streams. */
  default Optional<Witness> witness() {
    return Optional.empty();
  }
}
