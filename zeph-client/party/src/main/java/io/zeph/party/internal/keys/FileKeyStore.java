package io.zeph.party.internal.keys;

import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The key store in a key file. The file is made when the first key is wrapped, and never to unwrap
 * one.
 */
public final class FileKeyStore extends TreeKeyStore {
  private final KeyDatabase file;
  private KeyDatabase.@Nullable Keys keys;

  public FileKeyStore(Path file) {
    this(new KeyDatabase(file));
  }

  private FileKeyStore(KeyDatabase file) {
    super(file.toString(), new SecureRandom());
    this.file = file;
  }

  @Override
  public synchronized byte[] wrap(String keyId, byte[] secret) {
    if (keys == null) {
      file.createIfAbsent(random);
    }
    return super.wrap(keyId, secret);
  }

  @Override
  public synchronized void destroy(String keyId) {
    file.destroy(keyId);
    super.destroy(keyId);
  }

  @Override
  public synchronized Optional<byte[]> read(String ledgerId) {
    // A ledger is being opened, and another process may have destroyed keys since they were read.
    keys = null;
    return file.read(ledgerId);
  }

  @Override
  public synchronized boolean compareAndSet(
      String ledgerId, byte @Nullable [] expected, byte[] next) {
    return file.compareAndSet(ledgerId, expected, next);
  }

  @Override
  KeyDatabase.Keys keys() {
    if (keys == null) {
      keys = file.keys();
    }
    return keys;
  }
}
