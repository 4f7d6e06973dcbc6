package io.zeph.shared.internal.files;

import io.zeph.shared.ZephException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;

/** Files that only their owner can read, where the file system knows of owners. */
public final class PrivateFiles {
  private PrivateFiles() {}

  /** Leaves a folder that exists as it is, since others may need their files in it. */
  public static void createDirectory(Path directory) {
    if (!Files.isDirectory(directory)) {
      PrivateFolders.create(directory);
    }
  }

  public static Path touch(Path file) {
    try {
      return Files.exists(file) ? file : Files.createFile(file, ownerOnly(file));
    } catch (IOException e) {
      throw new ZephException("cannot create " + file + ": " + e, e);
    }
  }

  public static Path folderOf(Path file) {
    return Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
  }

  static FileAttribute<?>[] ownerOnly(Path path) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
        }
        : new FileAttribute<?>[0];
  }

  static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
