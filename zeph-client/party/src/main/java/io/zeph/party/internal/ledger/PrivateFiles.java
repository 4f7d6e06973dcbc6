package io.zeph.party.internal.ledger;

import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.PrivateFolders;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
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

  static Path touch(Path file) {
    try {
      return Files.exists(file) ? file : Files.createFile(file, permissions(file, "rw-------"));
    } catch (IOException e) {
      throw new ZephException("cannot create " + file + ": " + e, e);
    }
  }

  public static Path temporaryBeside(Path file) throws IOException {
    return Files.createTempFile(
        folderOf(file), ".zeph", ".partial", permissions(file, "rw-------"));
  }

  public static void sync(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.force(true);
    }
  }

  public static void syncFolderOf(Path file) throws IOException {
    if (isPosix(file)) {
      try (FileChannel channel = FileChannel.open(folderOf(file))) {
        channel.force(true);
      }
    }
  }

  public static Path folderOf(Path file) {
    return Objects.requireNonNull(file.toAbsolutePath().getParent());
  }

  private static FileAttribute<?>[] permissions(Path path, String mode) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))
        }
        : new FileAttribute<?>[0];
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
