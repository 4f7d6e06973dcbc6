package io.zeph.party.internal.keys;

import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.UnavailableException;
import io.zeph.shared.ZephException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Protects the keys that a ledger stores. The public {@code ControllerKeyStore} states the contract
 * of each method for those who implement it.
 */
public interface PartyKeyStore {
  /** Holds each ledger's newest commit, in a place that is not rolled back with the ledger. */
  interface Witness {
    Optional<byte[]> read(String ledgerId);

    boolean compareAndSet(String ledgerId, byte @Nullable [] expected, byte[] next);
  }

  byte[] wrap(String keyId, byte[] key);

  /** Empty only if the id was destroyed. Any failure throws. */
  Optional<byte[]> unwrap(String keyId, byte[] wrapped);

  default void destroy(String keyId) {}

  default Optional<Witness> witness() {
    return Optional.empty();
  }

  /** Wraps a key anew, if it is wrapped in an old way that {@link #destroy} would not reach. */
  default Optional<byte[]> rewrap(String keyId, byte[] wrapped, Secret key) {
    return Optional.empty();
  }

  /** Whether each call crosses a network, so that the methods below are worth calling. */
  default boolean isRemote() {
    return false;
  }

  /** As {@link #wrap} for many, by id. */
  default Map<String, byte[]> wrapAll(Map<String, Secret> keys) {
    Map<String, byte[]> wrapped = new HashMap<>();
    keys.forEach((id, key) -> wrapped.put(id, wrap(id, key.expose())));
    return wrapped;
  }

  /** Gets ready to unwrap these keys, given by id, and forgets all others. */
  default void prefetch(Supplier<Map<String, byte[]>> all) {}

  /** Makes the next {@link #unwrap} of each key find out whether it has been destroyed. */
  default void forget() {}

  /** Throws {@link UnavailableException} if it is out of reach. Call it often. */
  default void check() {}

  /** The private keys with an id, from what {@link #unwrap} returned. Throws if they are others. */
  static PrivateKeys keysFrom(Optional<byte[]> seed, String keyId, String holder) {
    PrivateKeys keys = PrivateKeys.fromSeed(seedFrom(seed, holder));
    if (!keys.publicKeys().id().hex().equals(keyId)) {
      throw lacking(holder);
    }
    return keys;
  }

  /**
   * The same without the slow check of the id, for a caller who can tell a wrong seed otherwise.
   */
  static Secret seedFrom(Optional<byte[]> seed, String holder) {
    return seed.filter(bytes -> bytes.length == PublicKeys.KEY_LENGTH)
        .map(Secret::of)
        .orElseThrow(() -> lacking(holder));
  }

  private static ZephException lacking(String holder) {
    return new ZephException("the key store lacks the key of " + holder);
  }
}
