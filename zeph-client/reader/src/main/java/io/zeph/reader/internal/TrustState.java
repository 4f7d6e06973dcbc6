package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.DraftFile;
import io.zeph.shared.internal.files.PrivateFolders;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The revocation lists and pinned stream owners that a reader has learned. They are kept so that a
 * server cannot take them back. Each is a file of its own, so that several readers can share the
 * folder.
 */
public final class TrustState {
  private static final String LIST = ".crl";

  private final @Nullable Path folder;
  private final Map<String, String> owners = new ConcurrentHashMap<>();

  /** Without a folder, it lasts as long as this object. */
  public TrustState(@Nullable Path folder) {
    this.folder = folder;
  }

  Optional<String> owner(Topics topics, String stream) {
    return Optional.ofNullable(
        owners.computeIfAbsent(
            ownerFile(topics, stream),
            name ->
                folder == null || !Files.exists(folder.resolve(name))
                    ? null
                    : new String(read(folder.resolve(name)), StandardCharsets.UTF_8)));
  }

  void pin(Topics topics, String stream, String owner) {
    if (!owner(topics, stream).equals(Optional.of(owner))) {
      write(ownerFile(topics, stream), Bytes.utf8(owner));
      owners.put(ownerFile(topics, stream), owner);
    }
  }

  /** In DER, and unchecked. */
  List<Bytes> lists() {
    if (folder == null || !Files.exists(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.toString().endsWith(LIST))
          .map(file -> Bytes.wrap(read(file)))
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw new ZephException("cannot read " + folder + ": " + e, e);
    }
  }

  void keep(RevocationList list) {
    write(list.id().hex() + LIST, list.der());
  }

  void forget(Bytes list) {
    try {
      if (folder != null) {
        Files.deleteIfExists(folder.resolve(list.hex() + LIST));
      }
    } catch (IOException e) {
      throw new ZephException("cannot write to " + folder + ": " + e, e);
    }
  }

  private static String ownerFile(Topics topics, String stream) {
    return Hashes.sha256(
                "zeph/v1/pinned-owner",
                Bytes.utf8(topics.deployment()).toArray(),
                Bytes.utf8(stream).toArray())
            .hex()
        + ".owner";
  }

  private static byte[] read(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw new ZephException("cannot read " + file + ": " + e, e);
    }
  }

  private void write(String name, Bytes content) {
    if (folder == null) {
      return;
    }
    PrivateFolders.create(folder);
    try (DraftFile draft = DraftFile.beside(folder.resolve(name))) {
      Files.write(draft.path(), content.toArray());
      draft.commit();
    } catch (IOException e) {
      throw new ZephException("cannot write to " + folder + ": " + e, e);
    }
  }
}
