package io.zeph.shared.internal.revocation;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.text.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Passes on a file of revocation lists in PEM whenever it changes. Not thread-safe. */
public final class RevocationFile {
  /** The longest list fits, in Base64. */
  private static final int MAX_MEBIBYTES = 36;

  private final Path file;
  private List<Object> applied = List.of();
  private boolean failing;

  public RevocationFile(Path file) {
    this.file = file;
  }

  public static String read(Path file) {
    return TextFiles.read(file, MAX_MEBIBYTES);
  }

  /**
   * Throws {@link InvalidInputException} if the file cannot be read, or the receiver refuses it.
   */
  public void apply(Consumer<String> receiver) {
    List<Object> stamp = stamp();
    if (stamp.isEmpty() || !stamp.equals(applied)) {
      String pem = read(file);
      try {
        receiver.accept(pem);
      } catch (InvalidInputException | IllegalArgumentException e) {
        throw new InvalidInputException(file + ": " + e.getMessage());
      }
      applied = stamp;
    }
  }

  /** A list that cannot be applied undoes nothing, and is tried again. Says why, the first time. */
  public Optional<String> refresh(Consumer<String> receiver) {
    boolean reported = failing;
    try {
      apply(receiver);
      failing = false;
      return Optional.empty();
    } catch (ZephException e) {
      failing = true;
      return reported
          ? Optional.empty()
          : Optional.of("Keeping the revocations read so far: " + e.getMessage());
    }
  }

  /** Tells a change without reading a long list every second. */
  private List<Object> stamp() {
    try {
      BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
      return Arrays.asList(now.fileKey(), now.size(), now.lastModifiedTime());
    } catch (IOException e) {
      // Reading it gives the cause.
      return List.of();
    }
  }
}
