package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes on the issuer's revocation list whenever its file changes. */
final class RevocationFile {
  private static final Logger LOG = LoggerFactory.getLogger(RevocationFile.class);

  private final Path file;
  private String applied = "";
  private boolean warned;

  RevocationFile(Path file) {
    this.file = file;
  }

  void apply(Consumer<String> receiver) {
    String pem = SmallFiles.read(file);
    if (applied.isEmpty() || !pem.equals(applied)) {
      try {
        receiver.accept(pem);
      } catch (InvalidInputException e) {
        throw new InvalidInputException(file + ": " + e.getMessage());
      }
      applied = pem;
    }
  }

  /** A list that cannot be applied undoes nothing, and is tried again. */
  void refresh(Consumer<String> receiver) {
    try {
      apply(receiver);
      warned = false;
    } catch (ZephException e) {
      if (!warned) {
        LOG.warn("Keeping the revocations read so far: {}", e.getMessage());
      }
      warned = true;
    }
  }
}
