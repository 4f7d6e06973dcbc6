package io.zeph.party.internal.keys;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A key file's stand-in for tests and simulations. */
public final class MemoryKeyStore extends TreeKeyStore {
  private final KeyDatabase.Keys keys;
  private final Map<String, byte[]> witnesses = new HashMap<>();

  public MemoryKeyStore(SecureRandom random) {
    this(KeyDatabase.Keys.random(random), random);
  }

  private MemoryKeyStore(KeyDatabase.Keys keys, SecureRandom random) {
    super("the key in memory", random);
    this.keys = keys;
  }

  /** What a copy of the file would be. */
  public synchronized MemoryKeyStore copy() {
    MemoryKeyStore copy =
        new MemoryKeyStore(
            new KeyDatabase.Keys(new WrappingKeys(keys.tree().nodes()), keys.first()), random);
    copy.witnesses.putAll(witnesses);
    return copy;
  }

  @Override
  public synchronized Optional<byte[]> read(String ledgerId) {
    return Optional.ofNullable(witnesses.get(ledgerId));
  }

  @Override
  public synchronized boolean compareAndSet(
      String ledgerId, byte @Nullable [] expected, byte[] next) {
    boolean same = Arrays.equals(witnesses.get(ledgerId), expected);
    if (same) {
      witnesses.put(ledgerId, next);
    }
    return same;
  }

  @Override
  KeyDatabase.Keys keys() {
    return keys;
  }
}
