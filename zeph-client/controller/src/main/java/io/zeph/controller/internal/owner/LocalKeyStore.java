package io.zeph.controller.internal.owner;

import io.zeph.controller.ControllerKeyStore;
import io.zeph.controller.internal.ledger.PrivateFiles;
import io.zeph.crypto.internal.Secret;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.MalformedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A key store with one key, which a file holds or a simulation supplies. */
public final class LocalKeyStore implements ControllerKeyStore {
  private static final int KEY_LENGTH = 32;

  record KeyFile(Secret key) {
    static final Format<KeyFile> FORMAT = Format.of(FormatId.KEY_FILE, KeyFile.class);
  }

  private final String name;
  private final @Nullable Path file;
  private final SecureRandom random;
  private @Nullable Secret key;

  private LocalKeyStore(@Nullable Path file, @Nullable Secret key, SecureRandom random) {
    this.name = file == null ? "the key in memory" : "the key file " + file;
    this.file = file;
    this.key = key;
    this.random = random;
  }

  /** The file is made when the first key is wrapped, and never to unwrap one. */
  public static ControllerKeyStore inFile(Path file) {
    return new LocalKeyStore(file, null, new SecureRandom());
  }

  public static ControllerKeyStore inMemory(SecureRandom random) {
    return new LocalKeyStore(null, Secret.random(KEY_LENGTH, random), random);
  }

  @Override
  public byte[] wrap(String keyId, byte[] secret) {
    return Envelope.seal(key(true), keyId, secret, random);
  }

  @Override
  public Optional<byte[]> unwrap(String keyId, byte[] wrapped) {
    return Optional.of(
        Envelope.open(key(false), keyId, wrapped)
            .orElseThrow(() -> new ZephException(name + " does not open this ledger")));
  }

  private synchronized Secret key(boolean mayCreate) {
    if (key == null) {
      Path path = Objects.requireNonNull(file);
      try {
        if (mayCreate && Files.notExists(path)) {
          create(path);
        }
        key = KeyFile.FORMAT.decode(Files.readAllBytes(path)).key();
      } catch (IOException e) {
        throw new ZephException("cannot use " + name + ": " + e, e);
      } catch (MalformedException e) {
        throw new ZephException("cannot read " + name + ": " + e.getMessage(), e);
      }
    }
    return key;
  }

  private void create(Path path) throws IOException {
    PrivateFiles.createDirectory(PrivateFiles.folderOf(path));
    Path partial = PrivateFiles.temporaryBeside(path);
    try {
      Files.write(partial, KeyFile.FORMAT.encode(new KeyFile(Secret.random(KEY_LENGTH, random))));
      PrivateFiles.sync(partial);
      Files.move(partial, path);
      PrivateFiles.syncFolderOf(path);
    } finally {
      Files.deleteIfExists(partial);
    }
  }
}
